// An Othello bot that looks ahead. To make it stronger, start with evaluate and MAX_DEPTH.
//
// board[row][column] is 0 (empty), 1 (black) or 2 (white), so a player's opponent is 3 - player.
// To debug, use System.err.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;

// Not public, so that the file can have any name.
class SearchBot {
    static final int MAX_DEPTH = 4; // moves to look ahead, if there is time
    static final double TIME_SHARE = 0.6; // of time_ms; the rest is kept in hand
    static final int WIN = 10_000; // more than evaluate can give
    static final int UNBOUNDED = 100 * WIN;
    static final int[][] DIRECTIONS = {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}};

    /** Counted from 0: "d3" is row 2, column 3. */
    static final class Move {
        final int row;
        final int column;

        Move(int row, int column) {
            this.row = row;
            this.column = column;
        }
    }

    /** Off the board is empty. */
    static int at(int[][] board, int row, int column) {
        return row >= 0 && row < board.length && column >= 0 && column < board.length ? board[row][column] : 0;
    }

    /** How many discs a move on this square would turn in one direction. */
    static int flips(int[][] board, int player, int row, int column, int[] direction) {
        for (int steps = 1; ; steps++) {
            int cell = at(board, row + steps * direction[0], column + steps * direction[1]);
            if (cell != 3 - player) {
                return cell == player ? steps - 1 : 0;
            }
        }
    }

    static boolean isLegal(int[][] board, int player, int row, int column) {
        if (board[row][column] != 0) {
            return false;
        }
        for (int[] direction : DIRECTIONS) {
            if (flips(board, player, row, column, direction) > 0) {
                return true;
            }
        }
        return false;
    }

    /** With none, the player must pass. */
    static List<Move> legalMoves(int[][] board, int player) {
        List<Move> moves = new ArrayList<>();
        for (int row = 0; row < board.length; row++) {
            for (int column = 0; column < board.length; column++) {
                if (isLegal(board, player, row, column)) {
                    moves.add(new Move(row, column));
                }
            }
        }
        return moves;
    }

    /** A new board, with this legal move made. */
    static int[][] play(int[][] board, int player, Move move) {
        int[][] after = new int[board.length][];
        for (int row = 0; row < board.length; row++) {
            after[row] = board[row].clone();
        }
        after[move.row][move.column] = player;
        for (int[] direction : DIRECTIONS) {
            for (int steps = flips(board, player, move.row, move.column, direction); steps > 0; steps--) {
                after[move.row + steps * direction[0]][move.column + steps * direction[1]] = player;
            }
        }
        return after;
    }

    static int count(int[][] board, int player) {
        int total = 0;
        for (int[] cells : board) {
            for (int cell : cells) {
                total += cell == player ? 1 : 0;
            }
        }
        return total;
    }

    /** A guess at how well the player stands: corners are safe, and it is good to have choices. */
    static int evaluate(int[][] board, int player) {
        int last = board.length - 1;
        int[][] corners = {{board[0][0], board[0][last]}, {board[last][0], board[last][last]}};
        int cornerLead = count(corners, player) - count(corners, 3 - player);
        int moveLead = legalMoves(board, player).size() - legalMoves(board, 3 - player).size();
        return 20 * cornerLead + moveLead;
    }

    /**
     * The board's worth to the player to move, by negamax with alpha-beta pruning.
     *
     * <p>The player is already sure of alpha elsewhere, and the opponent can hold them to beta.
     */
    static int search(int[][] board, int player, int depth, int alpha, int beta, long deadline)
            throws TimeoutException {
        if (System.nanoTime() - deadline > 0) {
            throw new TimeoutException();
        }
        if (depth == 0 && count(board, 0) > 0) {
            return evaluate(board, player);
        }
        List<Move> moves = legalMoves(board, player);
        if (moves.isEmpty()) {
            if (legalMoves(board, 3 - player).isEmpty()) {
                return WIN * (count(board, player) - count(board, 3 - player));
            }
            return -search(board, 3 - player, depth, -beta, -alpha, deadline);
        }
        for (Move move : moves) {
            int[][] after = play(board, player, move);
            alpha = Math.max(alpha, -search(after, 3 - player, depth - 1, -beta, -alpha, deadline));
            if (alpha >= beta) {
                break;
            }
        }
        return alpha;
    }

    static Move bestMove(int[][] board, int player, int depth, long deadline) throws TimeoutException {
        Move best = null;
        int bestScore = -UNBOUNDED;
        for (Move move : legalMoves(board, player)) {
            int[][] after = play(board, player, move);
            int score = -search(after, 3 - player, depth - 1, -UNBOUNDED, -bestScore, deadline);
            if (score > bestScore) {
                best = move;
                bestScore = score;
            }
        }
        return best;
    }

    /** Searches deeper and deeper, and keeps the move of the last search that had time to end. */
    static Move chooseMove(int[][] board, int player, int timeMs) {
        long deadline = System.nanoTime() + (long) (TIME_SHARE * timeMs * 1_000_000);
        Move move = legalMoves(board, player).get(0);
        for (int depth = 1; depth <= Math.min(MAX_DEPTH, count(board, 0)); depth++) {
            try {
                move = bestMove(board, player, depth, deadline);
            } catch (TimeoutException outOfTime) {
                break;
            }
        }
        return move;
    }

    // The rest talks to the referee.
    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            int size = number(line, "size");
            String cells = after(line, "board").replaceAll("[^012]", "");
            int[][] board = new int[size][size];
            for (int cell = 0; cell < size * size; cell++) {
                board[cell / size][cell % size] = cells.charAt(cell) - '0';
            }
            Move move = chooseMove(board, number(line, "player"), number(line, "time_ms"));
            System.out.println("{\"move\":\"" + (char) ('a' + move.column) + (move.row + 1) + "\"}");
            System.out.flush();
        }
    }

    private static String after(String line, String key) {
        return line.substring(line.indexOf('"' + key + "\":") + key.length() + 3);
    }

    private static int number(String line, String key) {
        return Integer.parseInt(after(line, key).split("[,}]")[0]);
    }
}
