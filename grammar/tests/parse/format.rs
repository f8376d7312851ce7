//! The formatter.

use turnwright_grammar::{TokenKind, format, tokens};

use crate::{EVERYTHING, outline};

#[test]
fn spacing_and_depth() {
    let untidy = r#"

// Alone.


  /// Documented.
item  rifle ( scope:Int=0 )"Rifle"is Weapon( range :10 )
{

	action(target:Token?in[ ]){   // Trailing.
requires not loaded and
hp>- 1
else "{ hp }  left"
do{ if a{b [ 0 ] .c( )
}
else{
// Last.
}
let all=near(
self , 50 %,
)
.where( it=>it is not prone )
apply x to y until end of y's next turn { multiply speed.* by 2 } }

}
activation {   }
}"#;
    let tidy = r#"// Alone.

/// Documented.
item rifle(scope: Int = 0) "Rifle" is Weapon(range: 10) {
  action(target: Token? in []) { // Trailing.
    requires not loaded and
      hp > -1
      else "{ hp }  left"
    do {
      if a {
        b[0].c()
      } else {
        // Last.
      }
      let all = near(
        self, 50%,
      )
        .where(it => it is not prone)
      apply x to y until end of y's next turn { multiply speed.* by 2 }
    }
  }
  activation {}
}
"#;
    assert_eq!(format(untidy).unwrap(), tidy);
    assert_eq!(format(tidy).unwrap(), tidy);
    assert_eq!(format(" \n").unwrap(), "");
}

#[test]
fn every_construct_comes_to_one_layout_with_its_meaning_and_comments() {
    let tidy = format(EVERYTHING).unwrap();
    let comments = |text: &str| {
        let comments = tokens(text).into_iter().filter(|token| token.kind == TokenKind::Comment);
        comments.map(|token| text[token.span.range()].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!((outline(&tidy), comments(&tidy)), (outline(EVERYTHING), comments(EVERYTHING)));
    for variant in [
        tidy.clone(),
        EVERYTHING.replace("  ", "\t\t"),
        EVERYTHING.replace("  ", ""),
        EVERYTHING.replace(")\n", ")  \n"),
    ] {
        assert_eq!(format(&variant).unwrap(), tidy);
    }
}

#[test]
fn any_start_of_a_file_is_refused_or_comes_to_rest() {
    for (end, _) in EVERYTHING.char_indices().step_by(37) {
        if let Ok(once) = format(&EVERYTHING[..end]) {
            assert!(once.is_empty() || once.ends_with('\n'), "{once:?} was not laid out");
            assert_eq!(format(&once).unwrap(), once);
        }
    }
}
