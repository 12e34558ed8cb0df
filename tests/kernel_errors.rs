//! The macros' messages. `TRYBUILD=overwrite` records them anew.

#[test]
fn each_mistake_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/kernel/*.rs");
}
