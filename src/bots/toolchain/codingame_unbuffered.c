/* On CodinGame, what a bot prints arrives without a flush. */
#include <stdio.h>

__attribute__((constructor)) static void referee_unbuffer(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
}
