//! Generates moves on bitboards. A bitboard is a `u64` in which bit `8 * row + column` stands for
//! one square.

use super::size::Size;
use super::square::Square;

pub const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
pub const LAST_COLUMN: u64 = FIRST_COLUMN << 7;
pub const INNER_COLUMNS: u64 = !(FIRST_COLUMN | LAST_COLUMN);

/// For each square, the bitboards of the eight straight lines that lead away from it: first the
/// four towards higher bits, then the four towards lower bits.
pub static RAYS_BY_SQUARE: [[u64; 8]; 64] = build_ray_table();

const fn build_ray_table() -> [[u64; 8]; 64] {
    let steps: [(i32, i32); 8] =
        [(0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1)];
    let mut rays = [[0; 8]; 64];
    let mut entry = 0;
    while entry < 64 * 8 {
        let (square, direction) = (entry / 8, entry % 8);
        let (down, right) = steps[direction];
        let (mut row, mut column) = (square as i32 / 8 + down, square as i32 % 8 + right);
        while 0 <= row && row < 8 && 0 <= column && column < 8 {
            rays[square][direction] |= 1 << (row * 8 + column);
            row += down;
            column += right;
        }
        entry += 1;
    }
    rays
}

/// Returns the legal moves of the side whose discs are `own`, as a bitboard. `board` is the mask of
/// the squares that exist on this size of board.
#[inline]
pub fn legal_moves(own: u64, other: u64, board: u64) -> u64 {
    // A disc in an outer column cannot be flanked sideways. Masking such discs out stops a run of
    // discs from wrapping round to the next row.
    let inner = other & INNER_COLUMNS;
    let reach = outflanking_squares(own, inner, 1)
        | outflanking_squares(own, inner, 7)
        | outflanking_squares(own, other, 8)
        | outflanking_squares(own, inner, 9);
    reach & !(own | other) & board
}

/// Returns the squares just past each run of `other` discs that starts next to an `own` disc. It
/// looks both ways along the line on which neighbours are `step` bits apart.
#[inline]
fn outflanking_squares(own: u64, other: u64, step: u32) -> u64 {
    let mut up = other & (own << step);
    let mut down = other & (own >> step);
    up |= other & (up << step);
    down |= other & (down >> step);
    let up_twos = other & (other << step);
    let down_twos = up_twos >> step;
    for _ in 0..2 {
        up |= up_twos & (up << (2 * step));
        down |= down_twos & (down >> (2 * step));
    }
    up << step | down >> step
}

/// Returns the discs that are flipped when the side whose discs are `own` plays on the empty
/// `square`.
#[inline]
pub fn flipped_discs(own: u64, other: u64, square: Square) -> u64 {
    let (rising, falling) = RAYS_BY_SQUARE[square.index()].split_at(4);
    let mut flipped = 0;
    for ray in rising {
        let stops = ray & !other;
        let anchor = stops & stops.wrapping_neg() & own;
        // These two lines compute `anchor - 1`, or 0 if `anchor` is 0. `saturating_sub` would do
        // the same, but compiles to much slower vector code.
        let below = anchor.wrapping_sub(1);
        flipped |= ray & below.wrapping_add(below >> 63);
    }
    for ray in falling {
        let stops = ray & !other;
        let anchor = (1 << (stops | 1).ilog2()) & stops & own;
        flipped |= ray & (anchor << 1).wrapping_neg();
    }
    flipped
}

/// Returns the bitboard `bits` in each of the board's eight rotations and reflections.
pub fn symmetries(bits: u64, size: Size) -> [u64; 8] {
    let gap = u32::from(8 - size.width());
    let upside_down = |bits: u64| bits.swap_bytes() >> (8 * gap);
    let half_turn = |bits: u64| bits.reverse_bits() >> (9 * gap);
    let family =
        |bits: u64| [bits, upside_down(bits), half_turn(bits), upside_down(half_turn(bits))];
    let ([a, b, c, d], [e, f, g, h]) = (family(bits), family(transposed(bits)));
    [a, b, c, d, e, f, g, h]
}

/// Reflects a bitboard in the diagonal from a1 to h8, by swapping the off-diagonal blocks of 1x1,
/// then 2x2, then 4x4 squares.
fn transposed(mut bits: u64) -> u64 {
    for (distance, blocks) in
        [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)]
    {
        let differing = (bits ^ (bits >> distance)) & blocks;
        bits ^= differing | differing << distance;
    }
    bits
}
