//! Rising offsets in four bytes each, however high they go. A load keeps several for each row.

#[derive(Clone, Debug, Default)]
pub struct Offsets {
    low_halves: Vec<u32>,
    /// For each multiple of 4 GiB, the first of them that has reached it.
    carries: Vec<usize>,
}

impl Offsets {
    pub fn with_capacity(count: usize) -> Self {
        Self {
            low_halves: Vec::with_capacity(count),
            carries: Vec::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.low_halves.len()
    }

    pub fn size(&self) -> usize {
        size_of_val(&self.low_halves[..])
    }

    pub fn clear(&mut self) {
        self.low_halves.clear();
        self.carries.clear();
    }

    #[inline]
    pub fn push(&mut self, offset: usize) {
        while (offset as u64) >> 32 > self.carries.len() as u64 {
            self.carries.push(self.low_halves.len());
        }
        self.low_halves.push(offset as u32);
    }

    #[inline]
    pub fn get(&self, index: usize) -> usize {
        let low = self.low_halves[index];
        if self.carries.is_empty() {
            return low as usize;
        }
        let high = self.carries.partition_point(|first| *first <= index) as u64;
        (high << 32 | u64::from(low)) as usize
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn offsets_come_back_past_four_gibibytes() {
        let given = [0, 7, (1 << 32) - 1, 1 << 32, (1 << 32) + 5, (3 << 32) + 1];
        let mut offsets = Offsets::default();
        for offset in given {
            offsets.push(offset);
        }
        assert_eq!([0, 1, 2, 3, 4, 5].map(|index| offsets.get(index)), given);
    }
}
