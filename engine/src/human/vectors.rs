//! Arithmetic on short arrays, written so that the compiler vectorises it. No sum is reordered or fused, so every
//! instruction set gives the same bits.

const LANES: usize = 16;

#[inline(always)]
pub fn add<const N: usize>(sum: &mut [f32; N], row: &[f32; N]) {
    for lane in 0..N {
        sum[lane] += row[lane];
    }
}

#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], factor: f32) {
    for lane in 0..N {
        sum[lane] += row[lane] * factor;
    }
}

#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const { assert!(N.is_multiple_of(LANES)) };
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let mut quarter = [0.0; LANES / 4];
    for part in sums.as_chunks().0 {
        add(&mut quarter, part);
    }
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

#[inline(always)]
pub fn rectify<const N: usize>(values: &mut [f32; N]) {
    for value in values {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
}

/// Clears the slopes of the neurons that [`rectify`] cut off.
#[inline(always)]
pub fn mask<const N: usize>(slopes: &mut [f32; N], activations: &[f32; N]) {
    for lane in 0..N {
        slopes[lane] = if activations[lane] > 0.0 { slopes[lane] } else { 0.0 };
    }
}

/// The neurons that fire, found without a branch, since the processor could not predict one.
pub struct Firing<const N: usize> {
    neurons: [u16; N],
    count: usize,
}

impl<const N: usize> Firing<N> {
    #[inline(always)]
    pub fn of(activations: &[f32; N]) -> Firing<N> {
        let mut firing = Firing { neurons: [0; N], count: 0 };
        for (neuron, &activation) in activations.iter().enumerate() {
            firing.neurons[firing.count % N] = neuron as u16;
            firing.count += usize::from(activation > 0.0);
        }
        firing
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.neurons[..self.count].iter().map(|&neuron| usize::from(neuron) % N)
    }
}

/// A fully connected layer, whose inputs are mostly zero.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Dense<const IN: usize, const OUT: usize>(pub [[f32; OUT]; IN]);

impl<const IN: usize, const OUT: usize> Dense<IN, OUT> {
    #[inline(always)]
    pub fn forward(&self, inputs: &[f32; IN], firing: &Firing<IN>, mut outputs: [f32; OUT]) -> [f32; OUT] {
        for input in firing.iter() {
            add_scaled(&mut outputs, &self.0[input], inputs[input]);
        }
        outputs
    }

    /// Adds to this layer's `gradient` and to the slopes of its inputs.
    #[inline(always)]
    pub fn backward(
        &self,
        gradient: &mut Self,
        (inputs, firing): (&[f32; IN], &Firing<IN>),
        output_slopes: &[f32; OUT],
        input_slopes: &mut [f32; IN],
    ) {
        for input in firing.iter() {
            add_scaled(&mut gradient.0[input], output_slopes, inputs[input]);
            input_slopes[input] += dot(&self.0[input], output_slopes);
        }
    }
}

/// Turns logits into probabilities.
pub fn softmax(logits: &mut [f32]) {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - highest).exp());
    let total: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|weight| *weight /= total);
}
