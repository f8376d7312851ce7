use crate::*;
#[test]
fn show() {
    assert_eq!(checked(EVERYTHING).errors, []);
    println!("{}", outline(EVERYTHING));
}
