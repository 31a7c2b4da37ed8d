/* Turns off buffering of stdout, because on CodinGame a bot need not flush what it prints. */
#include <stdio.h>

__attribute__((constructor)) static void referee_unbuffer(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
}
