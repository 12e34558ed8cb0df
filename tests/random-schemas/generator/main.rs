//! Writes random schemas as Rust source, each with the C that reaches its fields.
//!
//! It computes no offset, and knows the library only by its manual. `SCHEMA_SEED` picks other schemas.

mod element;
mod probe;
mod schema;

use element::Pool;
use fastrand::Rng;
use probe::Probes;
use schema::Schema;
use std::fmt::Write;
use std::rc::Rc;

/// A batch is one module, one program and one test.
const BATCHES: usize = 30;
const TYPES_IN_BATCH: usize = 8;
const SCHEMAS_IN_BATCH: usize = 8;

fn main() {
    println!("cargo::rerun-if-changed=generator\ncargo::rerun-if-env-changed=SCHEMA_SEED");
    let seed = std::env::var("SCHEMA_SEED").map_or(1, |seed| seed.parse().expect("SCHEMA_SEED is a number"));
    let mut rng = Rng::with_seed(seed);
    let source: String = (0..BATCHES).map(|number| batch(&mut rng, number)).collect();
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join("batches.rs"), source).expect("the folder is writable");
}

fn batch(rng: &mut Rng, number: usize) -> String {
    let pool = Pool::new(rng, TYPES_IN_BATCH);
    let mut out = format!("mod batch_{number} {{\nuse super::*;\n{}", pool.source);
    let mut schemas: Vec<Rc<Schema>> = Vec::new();
    let (mut cases, mut buffers, mut arguments, mut checks) =
        (String::new(), String::new(), String::new(), String::new());
    for index in 0..SCHEMAS_IN_BATCH {
        let schema = Schema::new(rng, format!("S{index}"), &pool, &schemas);
        out += &schema.source();
        out += &case(rng, &schema);
        let (name, dims) = (&schema.name, schema.dims());
        let _ = write!(cases, "{name}::CASE, ");
        let _ = writeln!(buffers, "let mut b{index} = {name}::bind({dims}).unwrap().allocate(cl).unwrap();");
        let _ = write!(arguments, "&mut b{index}, ");
        let _ = write!(checks, "observe(&b{index}, {name}::probes), ");
        schemas.push(Rc::new(schema));
    }
    let _ = writeln!(
        out,
        "#[test]\nfn agrees() {{ check(&[{cases}], |cl, kernel, offsets| {{\n{buffers}\
         unsafe {{ kernel.launch(1, ({arguments}offsets)) }}.unwrap();\nvec![{checks}]\n}}); }}\n}}"
    );
    out
}

/// The twin of a schema, its `Case`, and the function that looks at its view.
fn case(rng: &mut Rng, schema: &Schema) -> String {
    let (name, twin) = (&schema.name, schema.twin());
    let mut probes = Probes::default();
    probes.schema(rng, schema, "", "view", "m");
    let members: String =
        twin.iter().enumerate().map(|(index, member)| format!("m{index}: {}, ", member.ty)).collect();
    let offset = |index| format!("std::mem::offset_of!({name}Twin, m{index})");
    let leaves = probes.leaves.iter().map(|(path, pointer)| {
        let index = twin.iter().position(|member| member.path.as_ref() == Some(path)).expect("it has a twin");
        format!("({path:?}, {}, {pointer:?}),\n", offset(index))
    });
    format!(
        "#[repr(C)] struct {name}Twin {{ {members}end: () }}
        impl {name} {{
            const CASE: Case = Case {{
                description: <Self as Schema>::DESCRIPTION,
                size: std::mem::offset_of!({name}Twin, end),
                leaves: &[{}],
                writes: &{:?},
                counts: &{:?},
            }};
            fn probes(view: {name}Ref<'_>) -> Vec<Probe> {{ vec![{}] }}
        }}\n",
        leaves.collect::<String>(),
        probes.writes,
        probes.counts,
        probes.reads.join(",\n"),
    )
}
