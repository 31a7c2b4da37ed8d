// An Othello bot that looks ahead. To make it stronger, start with evaluate and MAX_DEPTH.
// Players are 1 (black) and 2 (white), so a player's opponent is 3 - player. To debug, use std::cerr.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

constexpr int MAX_DEPTH = 4;        // moves to look ahead, if there is time
constexpr double TIME_SHARE = 0.6;  // of time_ms; the rest is kept in hand
constexpr int WIN = 10000;          // more than evaluate can give
constexpr int UNBOUNDED = 100 * WIN;

using Clock = std::chrono::steady_clock;

struct Move {
    int row, column;  // from 0; "d3" is row 2, column 3
};

constexpr Move DIRECTIONS[] = {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}};

struct Board {
    int size = 8;
    int cells[8][8] = {};  // [row][column]: 0 is empty, or else the player

    // Off the board is empty.
    int at(int row, int column) const {
        return row >= 0 && row < size && column >= 0 && column < size ? cells[row][column] : 0;
    }

    int count(int player) const {
        int total = 0;
        for (int row = 0; row < size; row++) {
            total += static_cast<int>(std::count(cells[row], cells[row] + size, player));
        }
        return total;
    }
};

// How many discs a move would turn in one direction.
int flips(const Board& board, int player, Move move, Move direction) {
    auto along = [&](int steps) {
        return board.at(move.row + steps * direction.row, move.column + steps * direction.column);
    };
    int length = 0;
    while (along(length + 1) == 3 - player) length++;
    return along(length + 1) == player ? length : 0;
}

// With none, the player must pass.
std::vector<Move> legal_moves(const Board& board, int player) {
    std::vector<Move> moves;
    for (int row = 0; row < board.size; row++) {
        for (int column = 0; column < board.size; column++) {
            auto turns_a_disc = [&](Move direction) { return flips(board, player, {row, column}, direction) > 0; };
            if (board.at(row, column) == 0 && std::any_of(DIRECTIONS, DIRECTIONS + 8, turns_a_disc)) {
                moves.push_back({row, column});
            }
        }
    }
    return moves;
}

// A new board, with this legal move made.
Board play(const Board& board, int player, Move move) {
    Board after = board;
    after.cells[move.row][move.column] = player;
    for (const Move direction : DIRECTIONS) {
        for (int steps = flips(board, player, move, direction); steps > 0; steps--) {
            after.cells[move.row + steps * direction.row][move.column + steps * direction.column] = player;
        }
    }
    return after;
}

// A guess at how well the player stands: corners are safe, and it is good to have choices.
int evaluate(const Board& board, int player) {
    const int last = board.size - 1;
    const int corners[] = {board.at(0, 0), board.at(0, last), board.at(last, 0), board.at(last, last)};
    auto worth = [&](int side) {
        return static_cast<int>(20 * std::count(corners, corners + 4, side) + legal_moves(board, side).size());
    };
    return worth(player) - worth(3 - player);
}

struct OutOfTime {};

// The board's worth to the player to move, by negamax with alpha-beta pruning.
// The player is already sure of alpha elsewhere, and the opponent can hold them to beta.
int search(const Board& board, int player, int depth, int alpha, int beta, Clock::time_point deadline) {
    if (Clock::now() > deadline) throw OutOfTime{};
    if (depth == 0 && board.count(0) > 0) return evaluate(board, player);
    const std::vector<Move> moves = legal_moves(board, player);
    if (moves.empty()) {
        if (legal_moves(board, 3 - player).empty()) return WIN * (board.count(player) - board.count(3 - player));
        return -search(board, 3 - player, depth, -beta, -alpha, deadline);
    }
    for (const Move move : moves) {
        alpha = std::max(alpha, -search(play(board, player, move), 3 - player, depth - 1, -beta, -alpha, deadline));
        if (alpha >= beta) break;
    }
    return alpha;
}

Move best_move(const Board& board, int player, int depth, Clock::time_point deadline) {
    Move best{};
    int best_score = -UNBOUNDED;
    for (const Move move : legal_moves(board, player)) {
        const int score = -search(play(board, player, move), 3 - player, depth - 1, -UNBOUNDED, -best_score, deadline);
        if (score > best_score) {
            best = move;
            best_score = score;
        }
    }
    return best;
}

// Searches deeper and deeper, and keeps the move of the last search that had time to end.
Move choose_move(const Board& board, int player, long time_ms) {
    const auto deadline = Clock::now() + std::chrono::milliseconds(static_cast<long>(TIME_SHARE * time_ms));
    Move move = legal_moves(board, player).front();
    for (int depth = 1; depth <= std::min(MAX_DEPTH, board.count(0)); depth++) {
        try {
            move = best_move(board, player, depth, deadline);
        } catch (const OutOfTime&) {
            break;
        }
    }
    return move;
}

// The rest talks to the referee.
int main() {
    for (std::string line; std::getline(std::cin, line);) {
        auto after = [&](const std::string& key) { return line.substr(line.find('"' + key + "\":") + key.size() + 3); };
        Board board;
        board.size = std::stoi(after("size"));
        const std::string cells = after("board");
        std::size_t place = 0;
        for (int cell = 0; cell < board.size * board.size; cell++) {
            place = cells.find_first_of("012", place + 1);
            board.cells[cell / board.size][cell % board.size] = cells[place] - '0';
        }
        const Move move = choose_move(board, std::stoi(after("player")), std::stol(after("time_ms")));
        std::cout << "{\"move\":\"" << "abcdefgh"[move.column] << move.row + 1 << "\"}" << std::endl;
    }
}
