// Prints perft by the rules of mine.cpp, whose own main has been renamed, for the size and depth given.
#include "mine.cpp"

long perft(const Board& board, int player, int depth) {
    if (depth == 0) return 1;
    long leaves = 0;
    for (const Move move : legal_moves(board, player)) leaves += perft(play(board, player, move), 3 - player, depth - 1);
    if (leaves > 0) return leaves;
    return legal_moves(board, 3 - player).empty() ? 1 : perft(board, 3 - player, depth - 1);
}

int main(int, char** arguments) {
    Board start;
    start.size = std::stoi(arguments[1]);
    const int half = start.size / 2;
    start.cells[half - 1][half] = start.cells[half][half - 1] = 1;
    start.cells[half - 1][half - 1] = start.cells[half][half] = 2;
    std::cout << perft(start, 1, std::stoi(arguments[2])) << '\n';
}
