//! `include_dir` does not notice changed files by itself.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
