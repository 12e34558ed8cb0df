//! A buffer to plain bytes and back.

#[path = "support/accelerators.rs"]
mod accelerators;
#[path = "support/damage.rs"]
mod damage;

use bufschema::prelude::*;

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
enum Cell {
    Empty,
    Full { weight: f32, moved: bool },
}

/// Its second length lies after an array, so it has no fixed offset.
#[derive(Schema, Clone, Debug, PartialEq)]
#[schema(layout = "c")]
struct Message {
    count: i32,
    #[schema(len = count + 1)]
    name: Vec<u8>,
    cells: Vec<Cell>,
    #[schema(nested)]
    inner: Inner,
    checked: bool,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Pair {
    key: u8,
    value: Short3,
}

#[derive(Schema, Clone, Debug, PartialEq)]
#[schema(align = 8)]
struct Inner {
    #[schema(soa)]
    pairs: Vec<Pair>,
    rows: u16,
    #[schema(shape = [rows, 2])]
    table: Vec<u16>,
}

fn message() -> Message {
    let pairs = vec![Pair { key: 1, value: Short3::new(2, 3, 4) }; 3];
    Message {
        count: 2,
        name: b"abc".into(),
        cells: vec![Cell::Full { weight: 0.5, moved: true }, Cell::Empty],
        inner: Inner { pairs, rows: 2, table: vec![5, 6, 7, 8] },
        checked: true,
    }
}

fn bytes() -> Vec<u8> {
    Buffer::from_value(&Host::new(), &message()).unwrap().to_bytes().unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    Buffer::<Message>::from_bytes(&Host::new(), bytes).unwrap_err().to_string()
}

#[test]
fn bytes_come_back_on_every_accelerator_from_any_address() {
    let (shifted, large) = ([&[0][..], &bytes()].concat(), (0..1_500_001).collect::<Vec<u32>>());
    for accelerator in accelerators::each_accelerator() {
        assert_eq!(
            Buffer::<Message>::from_bytes(&accelerator, &shifted[1..]).unwrap().to_value().unwrap(),
            message()
        );
        let bytes = U32Array::from_slice(&accelerator, &large).unwrap().to_bytes().unwrap();
        assert!(U32Array::from_bytes(&accelerator, &bytes).unwrap().to_vec().unwrap() == large);
    }
}

#[test]
fn the_size_must_match_the_lengths() {
    let bytes = bytes();
    assert!((0..bytes.len()).all(|len| refusal(&bytes[..len]).contains("are not a `Message`")));
    assert!(refusal(&[&bytes[..], &[0]].concat()).contains(&format!("it takes {}", bytes.len())));
    assert!(refusal(&[&i32::MAX.to_ne_bytes(), &bytes[4..]].concat()).contains("before `Message.name`"));
    assert!(
        refusal(&[&(-1i32).to_ne_bytes(), &bytes[4..]].concat())
            .contains("`Message.count` is not a possible length")
    );
}

#[test]
fn an_invalid_enum_is_named() {
    let (mut bytes, buffer) = (bytes(), Buffer::from_value(&Host::new(), &message()).unwrap());
    bytes[buffer.bound().offset(Message::CELLS) + size_of::<Cell>()] = 5;
    assert!(refusal(&bytes).contains("`cells[1]` holds the tag 5"));
}

#[test]
fn damaged_bytes_are_refused_or_give_valid_values() {
    let (host, whole) = (Host::new(), bytes());
    let loads = (0..20_000).filter(|&seed| {
        let Ok(buffer) = Buffer::<Message>::from_bytes(&host, &damage::damaged(&whole, seed)) else {
            return false;
        };
        let again = Buffer::from_value(&host, &buffer.to_value().unwrap()).unwrap().to_bytes().unwrap();
        assert_eq!(buffer.to_bytes().unwrap(), again, "seed {seed}");
        assert!(again[buffer.bound().offset(Message::CHECKED)] <= 1, "seed {seed}");
        true
    });
    assert!((1000..19_000).contains(&loads.count()));
}
