//! Timings and their percentiles.

use std::fmt;
use std::time::Instant;

/// Milliseconds, sorted.
#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        let millis = started.elapsed().as_secs_f64() * 1e3;
        self.0.insert(self.0.partition_point(|&earlier| earlier < millis), millis);
        result
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "median {:.3} ms, p99 {:.3} ms", self.median(), self.percentile(99))
    }
}
