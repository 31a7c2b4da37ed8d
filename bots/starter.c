/* An Othello bot. Edit choose_move; the rest talks to the referee. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int row, column; /* from 0; "d3" is row 2, column 3 */
} Move;

typedef struct {
    int size;
    int player;      /* your colour */
    int board[8][8]; /* [row][column]: 0 empty, 1 black, 2 white */
    int move_count;
    Move legal_moves[64];
    long time_ms; /* what you can spend on this move */
    long seed;    /* draw any randomness from this, so that games can be repeated */
} Request;

/* Returns one of the legal moves. To debug, use fprintf(stderr, ...). */
static Move choose_move(const Request *request) {
    return request->legal_moves[request->seed % request->move_count];
}

static const char *after(const char *line, const char *key) {
    return strstr(line, key) + strlen(key);
}

static Request parse(const char *line) {
    Request request = {
        .size = atoi(after(line, "\"size\":")),
        .player = atoi(after(line, "\"player\":")),
        .time_ms = atol(after(line, "\"time_ms\":")),
        .seed = atol(after(line, "\"seed\":")),
    };
    const char *at = after(line, "\"board\":");
    for (int cell = 0; cell < request.size * request.size; cell++) {
        at = strpbrk(at, "012");
        request.board[cell / request.size][cell % request.size] = *at++ - '0';
    }
    /* Each move takes five characters: [ or a comma, then "d3" in its quotes. */
    for (at = after(line, "\"legal_moves\":"); *at != ']'; at += 5) {
        request.legal_moves[request.move_count++] = (Move){at[3] - '1', at[2] - 'a'};
    }
    return request;
}

int main(void) {
    static char line[65536];
    while (fgets(line, sizeof line, stdin)) {
        Request request = parse(line);
        Move move = choose_move(&request);
        printf("{\"move\":\"%c%d\"}\n", 'a' + move.column, move.row + 1);
        fflush(stdout);
    }
    return 0;
}
