//! Small helpers for working on 64 things at once, as the bits of a word.

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// All ones or all zeros, to choose without a branch.
#[inline(always)]
pub(crate) fn all_if(condition: bool) -> u64 {
    0_u64.wrapping_sub(condition.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_come_lowest_first() {
        assert_eq!(Vec::from_iter(bits(1 << 63 | 0b1001)), [0, 3, 63]);
        assert_eq!(bits(all_if(false)).count(), 0);
        assert_eq!(bits(all_if(true)).count(), 64);
    }
}
