//! In a process of its own, as other tests would map code meanwhile.

#![cfg(target_os = "linux")]

use turnwright_tests::ir;

fn executable_bytes() -> u64 {
    let size = |line: &str| {
        let (range, permissions) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        let address = |digits| u64::from_str_radix(digits, 16).ok();
        permissions[..4].contains('x').then_some(address(end)? - address(start)?)
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().filter_map(size).sum()
}

#[test]
fn dropping_rules_frees_their_code() {
    let before = executable_bytes();
    for _ in 0..50 {
        let rules = turnwright_jit::load(ir::pack([ir::identity()])).unwrap();
        assert!(executable_bytes() > before);
        drop(rules);
        assert_eq!(executable_bytes(), before);
    }
}
