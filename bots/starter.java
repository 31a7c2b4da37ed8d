// An Othello bot. Edit chooseMove; the rest talks to the referee.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;

// Not public, so that the file can have any name.
class Bot {
    /**
     * Returns one of legalMoves, such as "d3": column d, row 3.
     *
     * <p>board[row][column] is 0 (empty), 1 (black) or 2 (white), and player is your colour. "d3"
     * is board[2][3]. Draw any randomness from seed, so that games can be repeated. To debug, use
     * System.err.
     */
    static String chooseMove(int[][] board, int player, List<String> legalMoves, int seed) {
        return legalMoves.get(seed % legalMoves.size());
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            int size = number(line, "size");
            String cells = after(line, "board").replaceAll("[^012]", "");
            int[][] board = new int[size][size];
            for (int cell = 0; cell < size * size; cell++) {
                board[cell / size][cell % size] = cells.charAt(cell) - '0';
            }
            String names = after(line, "legal_moves").split("]")[0].replaceAll("[\\[\"]", "");
            List<String> legalMoves = Arrays.asList(names.split(","));
            String move = chooseMove(board, number(line, "player"), legalMoves, number(line, "seed"));
            System.out.println("{\"move\":\"" + move + "\"}");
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
