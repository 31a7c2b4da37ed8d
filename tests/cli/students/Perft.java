// Prints perft by the rules of SearchBot, for the size and depth given.
class Perft {
    static long perft(int[][] board, int player, int depth) {
        if (depth == 0) {
            return 1;
        }
        long leaves = 0;
        for (SearchBot.Move move : SearchBot.legalMoves(board, player)) {
            leaves += perft(SearchBot.play(board, player, move), 3 - player, depth - 1);
        }
        if (leaves > 0) {
            return leaves;
        }
        return SearchBot.legalMoves(board, 3 - player).isEmpty() ? 1 : perft(board, 3 - player, depth - 1);
    }

    public static void main(String[] arguments) {
        int size = Integer.parseInt(arguments[0]);
        int half = size / 2;
        int[][] start = new int[size][size];
        start[half - 1][half] = start[half][half - 1] = 1;
        start[half - 1][half - 1] = start[half][half] = 2;
        System.out.println(perft(start, 1, Integer.parseInt(arguments[1])));
    }
}
