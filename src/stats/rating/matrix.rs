//! Implements the few operations on square matrices that fitting ratings needs.
//!
//! Do not change the order of the floating-point sums here. A league breaks ties between pairings
//! by the last bits of these sums, so with another order a stored league would resume with
//! different games.

use std::ops::{Index, IndexMut};

/// The largest matrix size at which a product is computed column by column, instead of by the
/// `matrixmultiply` crate.
const MAX_SIZE_FOR_NAIVE_MULTIPLY: usize = 5;

/// A square matrix of floating-point numbers.
#[derive(Clone)]
pub struct Matrix {
    size: usize,
    /// The matrix's entries, in column-major order.
    cells: Vec<f64>,
}

impl Matrix {
    pub fn zeros(size: usize) -> Matrix {
        Matrix { size, cells: vec![0.0; size * size] }
    }

    pub fn column(&self, column: usize) -> &[f64] {
        &self.cells[column * self.size..][..self.size]
    }

    pub fn add_scalar(&mut self, term: f64) {
        self.cells.iter_mut().for_each(|cell| *cell += term);
    }

    pub fn times_vector(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        for (column, &factor) in vector.iter().enumerate() {
            add_scaled_vector(&mut product, factor, self.column(column));
        }
        product
    }

    #[allow(unsafe_code)]
    pub fn times_matrix(&self, other: &Matrix) -> Matrix {
        let size = self.size;
        assert_eq!(size, other.size);
        if size <= MAX_SIZE_FOR_NAIVE_MULTIPLY {
            let cells = (0..size).flat_map(|column| self.times_vector(other.column(column)));
            return Matrix { size, cells: cells.collect() };
        }
        let mut product = Matrix::zeros(size);
        let step = size as isize;
        let (left, right, out) =
            (self.cells.as_ptr(), other.cells.as_ptr(), product.cells.as_mut_ptr());
        // SAFETY: all three matrices have `size * size` cells in column-major order, which is what
        // the strides `1` and `step` describe.
        unsafe {
            matrixmultiply::dgemm(
                size, size, size, 1.0, left, 1, step, right, 1, step, 0.0, out, 1, step,
            )
        };
        product
    }

    /// Returns the matrix's Cholesky decomposition, or `None` unless the matrix is positive
    /// definite.
    pub fn cholesky(mut self) -> Option<Cholesky> {
        let size = self.size;
        for place in 0..size {
            let (done, rest) = self.cells.split_at_mut(place * size);
            let column = &mut rest[place..size];
            for earlier in done.chunks_exact(size) {
                add_scaled_vector(column, -earlier[place], &earlier[place..]);
            }
            let root = Some(column[0]).filter(|&diagonal| diagonal > 0.0)?.sqrt();
            column.iter_mut().for_each(|cell| *cell /= root);
            column[0] = root;
        }
        Some(Cholesky(self))
    }
}

/// Indexes a matrix by `(row, column)`.
impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[column * self.size + row]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.cells[column * self.size + row]
    }
}

/// The Cholesky decomposition of a matrix, stored as its lower triangular factor.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Solves `A x = vector`, where `A` is the matrix that was decomposed, and overwrites `vector`
    /// with `x`.
    pub fn solve(&self, vector: &mut [f64]) {
        for place in 0..vector.len() {
            let column = self.0.column(place);
            vector[place] /= column[place];
            let factor = -vector[place];
            add_scaled_vector(&mut vector[place + 1..], factor, &column[place + 1..]);
        }
        for place in (0..vector.len()).rev() {
            let column = self.0.column(place);
            vector[place] =
                (vector[place] - dot(&column[place + 1..], &vector[place + 1..])) / column[place];
        }
    }

    pub fn inverse(&self) -> Matrix {
        let mut inverse = Matrix::zeros(self.0.size);
        for (place, column) in inverse.cells.chunks_exact_mut(self.0.size).enumerate() {
            column[place] = 1.0;
            self.solve(column);
        }
        inverse
    }
}

/// Adds `factor` times `vector` to `sum`.
fn add_scaled_vector(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

/// Returns the dot product of two vectors. It keeps eight partial sums, so that the processor can
/// work on them in parallel.
pub fn dot(one: &[f64], other: &[f64]) -> f64 {
    let [(one, one_rest), (other, other_rest)] = [one, other].map(<[f64]>::as_chunks::<8>);
    let mut sums = [0.0; 8];
    for (one, other) in one.iter().zip(other) {
        (0..8).for_each(|lane| sums[lane] += one[lane] * other[lane]);
    }
    let whole = (0..4).fold(0.0, |sum, lane| sum + (sums[lane] + sums[lane + 4]));
    one_rest.iter().zip(other_rest).fold(whole, |sum, (one, other)| sum + one * other)
}

pub fn subtract_vectors(one: &[f64], other: &[f64]) -> Vec<f64> {
    one.iter().zip(other).map(|(one, other)| one - other).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;

    #[test]
    fn products_and_inverses_agree_with_the_plain_sums() {
        let mut rng = SeededRng::new(1);
        for size in (1..=20).chain([67]) {
            let mut matrix = Matrix::zeros(size);
            for (row, column) in
                (0..size).flat_map(|row| (0..=row).map(move |column| (row, column)))
            {
                let value = rng.random_below(1000) as f64 / 1e3
                    + if row == column { size as f64 } else { 0.0 };
                (matrix[(row, column)], matrix[(column, row)]) = (value, value);
            }
            let inverse = matrix.clone().cholesky().unwrap().inverse();
            let product = matrix.times_matrix(&inverse);
            for (row, column) in
                (0..size).flat_map(|row| (0..size).map(move |column| (row, column)))
            {
                let plain: f64 =
                    (0..size).map(|inner| matrix[(row, inner)] * inverse[(inner, column)]).sum();
                let expected = f64::from(row == column);
                assert!(
                    (plain - expected).abs() < 1e-12
                        && (product[(row, column)] - expected).abs() < 1e-12
                );
            }
        }
        assert!(Matrix::zeros(2).cholesky().is_none());
    }
}
