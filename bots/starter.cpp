// An Othello bot. Edit choose_move; the rest talks to the referee.
#include <iostream>
#include <string>
#include <vector>

struct Move {
    int row, column;  // from 0; "d3" is row 2, column 3
};

struct Request {
    int player = 0;                       // your colour
    std::vector<std::vector<int>> board;  // [row][column]: 0 empty, 1 black, 2 white
    std::vector<Move> legal_moves;
    long time_ms = 0;      // what you can spend on this move
    std::size_t seed = 0;  // draw any randomness from this, so that games can be repeated
};

// Returns one of the legal moves. To debug, use std::cerr.
Move choose_move(const Request& request) {
    return request.legal_moves[request.seed % request.legal_moves.size()];
}

Request parse(const std::string& line) {
    auto after = [&](const std::string& key) { return line.find('"' + key + "\":") + key.size() + 3; };
    auto number = [&](const std::string& key) { return std::stol(line.substr(after(key))); };
    Request request;
    request.player = static_cast<int>(number("player"));
    request.time_ms = number("time_ms");
    request.seed = number("seed");
    request.board.assign(number("size"), std::vector<int>(number("size")));
    auto at = after("board");
    for (auto& row : request.board) {
        for (auto& cell : row) {
            at = line.find_first_of("012", at + 1);
            cell = line[at] - '0';
        }
    }
    // Each move takes five characters: [ or a comma, then "d3" in its quotes.
    for (at = after("legal_moves"); line[at] != ']'; at += 5) {
        request.legal_moves.push_back({line[at + 3] - '1', line[at + 2] - 'a'});
    }
    return request;
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        const Move move = choose_move(parse(line));
        std::cout << R"({"move":")" << static_cast<char>('a' + move.column) << move.row + 1 << R"("})" << std::endl;
    }
}
