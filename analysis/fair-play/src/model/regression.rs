//! Logistic regression by Newton's method. The values may be fractions.

/// Newton's method has settled well before this.
const STEPS: usize = 10;
/// Keeps the weight of a feature that hardly varies near zero.
const RIDGE: f64 = 1.0;

/// Features past the last weight count for nothing.
pub fn predict(weights: &[f64], features: &[f64]) -> f64 {
    let logit: f64 = weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum();
    1.0 / (1.0 + (-logit).exp())
}

/// Each row has its features and a value from 0 to 1.
pub fn fit(rows: &[(Vec<f64>, f64)]) -> Vec<f64> {
    let size = rows.first().map_or(0, |(features, _)| features.len());
    let mut weights = vec![0.0; size];
    for _ in 0..STEPS {
        let mut gradient: Vec<f64> = weights.iter().map(|weight| -RIDGE * weight).collect();
        let mut curvature = vec![vec![0.0; size]; size];
        curvature.iter_mut().enumerate().for_each(|(index, row)| row[index] = RIDGE);
        for (features, value) in rows {
            let expected = predict(&weights, features);
            add(&mut gradient, features, value - expected);
            for (row, feature) in curvature.iter_mut().zip(features) {
                add(row, features, expected * (1.0 - expected) * feature);
            }
        }
        add(&mut weights, &solve(curvature, gradient), 1.0);
    }
    weights
}

fn add(to: &mut [f64], terms: &[f64], factor: f64) {
    to.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

/// Gauss–Jordan elimination. The matrix is positive definite, so no pivot is zero.
fn solve(mut matrix: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    for pivot in 0..right.len() {
        let (pivot_row, pivot_right) = (matrix[pivot].clone(), right[pivot]);
        for (_, (row, right)) in matrix.iter_mut().zip(&mut right).enumerate().filter(|&(index, _)| index != pivot) {
            let factor = -row[pivot] / pivot_row[pivot];
            add(row, &pivot_row, factor);
            *right += factor * pivot_right;
        }
    }
    right.iter().enumerate().map(|(index, right)| right / matrix[index][index]).collect()
}
