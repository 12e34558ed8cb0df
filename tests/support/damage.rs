//! Seeded damage, for testing readers.

/// A copy of `bytes` with a few changes. Digits often become digits, so that text still parses.
pub fn damaged(bytes: &[u8], seed: u64) -> Vec<u8> {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), bytes.to_vec());
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len() - 8);
        match random.u8(..8) {
            0 => bytes[at] ^= 1 << random.u8(..8),
            1 => bytes[at] = random.u8(..),
            2 => bytes[at & !3..][..4].fill(0xFF),
            3 => bytes[at & !7..][..8].copy_from_slice(&(1u64 << random.u8(..64)).to_le_bytes()),
            4 if random.bool() => _ = bytes.remove(at),
            4 => bytes.insert(at, random.u8(..)),
            _ => bytes[at..]
                .iter_mut()
                .filter(|it| it.is_ascii_digit() || **it < 4)
                .take(1)
                .for_each(|it| *it ^= random.u8(1..4)),
        }
    }
    bytes
}
