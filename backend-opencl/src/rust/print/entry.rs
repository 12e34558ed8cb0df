//! The `kernel` function, which finds a work-item's arguments and calls the kernel's body.
//!
//! Its parameters are the values and the memory of the arguments' [`Word`]s, then the memory for
//! faults, then one struct of all the numbers. An array comes as a whole buffer and an offset, so a
//! part can start anywhere.
//!
//! [`Word`]: bufschema_core::backend::Word

use super::statement::Lines;
use super::{Names, Printer};
use crate::c::builtin::{Builtin, stored};
use crate::rust::shape::{Ending, Variant};
use bufschema_core::backend::ir::{Op, Parameter, Query, Shape, Statement, Type};

const AXES: [&str; 3] = ["x", "y", "z"];
const SIZES: [&str; 3] = ["width", "height", "depth"];

/// An `#[each]` argument of a work-item that runs several items.
struct Staged {
    name: String,
    copy: String,
    element: Type,
    is_written: bool,
}

struct Entry {
    variant: Variant,
    /// The type of ids and lengths.
    size: &'static str,
    names: Names,
    parameters: Vec<String>,
    /// The fields of `Launch`.
    numbers: Vec<String>,
    fields: Names,
    setup: Lines,
    staged: Vec<Staged>,
}

impl Entry {
    fn number(&mut self, name: &str) -> String {
        self.numbers.push(self.fields.add(name));
        format!("launch.{}", self.numbers[self.numbers.len() - 1])
    }

    fn length(&mut self, name: &str) -> String {
        let number = self.number(name);
        match (self.variant.is_narrow, self.variant.has_ptx) {
            (false, _) => number,
            (true, false) => format!("(uint){number}"),
            // Or else it is masked, and still compared in 64 bits.
            (true, true) => format!("keep_wide({number})"),
        }
    }
}

fn row_major(rank: usize, places: [String; 3], sizes: [String; 3]) -> String {
    let [x, y, z] = places;
    match rank {
        1 => x,
        2 => format!("{y} * {} + {x}", sizes[0]),
        _ => format!("({z} * {} + {y}) * {} + {x}", sizes[1], sizes[0]),
    }
}

impl Printer<'_> {
    pub(super) fn entry(&mut self, name: &str) -> String {
        let variant = self.variant;
        let (module, size) = (self.module, if variant.is_narrow { "uint" } else { "ulong" });
        let (names, parameters, numbers, fields, setup, staged) = Default::default();
        let mut entry = Entry { variant, size, names, parameters, numbers, fields, setup, staged };
        ["first", "end"].iter().chain(&SIZES).for_each(|name| _ = entry.number(name));
        ["id_x", "id_y", "id_z", "index", "i"].iter().for_each(|name| _ = entry.names.add(name));
        entry.setup.line("{");
        self.ids(&mut entry);
        let parameters = module.parameters.iter().zip(&module.entry().variables);
        let mut arguments: Vec<_> =
            parameters.map(|(kind, it)| self.argument(&mut entry, *kind, it.name, &it.ty)).collect();
        if module.parameters.contains(&Parameter::Local) {
            entry.setup.line("barrier(CLK_LOCAL_MEM_FENCE);");
        }
        let keeps_fault = self.can_fault() && variant.ending != Ending::Exit;
        if self.can_fault() {
            let [word, rest @ ..] = ["fault_word", "earliest", "position", "code"].map(|it| entry.number(it));
            entry.parameters.push("global ulong *restrict faults".into());
            entry.setup.line(format!("FaultNote note = {{faults + 2 * {word}, {}}};", rest.join(", ")));
            arguments.push(if keeps_fault { "&fault" } else { "&note" }.into());
            // What an earlier fault has left may keep a loop going, and the outputs are lost already.
            // That launch has ended, so a whole group returns or none of it.
            let is_barrier = &mut |it: &Statement| matches!(it, Statement::Barrier(_));
            if module
                .any_statement(|it| matches!(it, Statement::Loop(_, body) if !self.reaches(body, is_barrier)))
            {
                entry
                    .setup
                    .line("if (note.word[0] >= note.earliest && note.word[0] < note.position) return;");
            }
        }
        if keeps_fault {
            entry.setup.line("uint fault = 0;");
        }
        let call = format!("{}({});", self.functions[self.functions.len() - 1], arguments.join(", "));
        if variant.width > 1 {
            self.several(&mut entry, &call);
        } else if variant.steps > 1 {
            Self::steps(&mut entry, &call, keeps_fault);
        } else {
            entry.setup.line(call);
        }
        if keeps_fault {
            entry.setup.line("if (fault) note_fault(&note, fault);");
        }
        entry.setup.line("}");
        entry.parameters.push("Launch launch".into());
        let group =
            module.group.map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\n"));
        let (numbers, parameters) = (entry.numbers.join(", "), entry.parameters.join(",\n    "));
        format!(
            "\ntypedef struct {{\n    ulong {numbers};\n}} Launch;\n\n{}kernel void {name}(\n    {parameters}\n) {}",
            group.unwrap_or_default(),
            entry.setup.text
        )
    }

    /// The grid's size along each axis.
    fn sizes(entry: &Entry) -> [String; 3] {
        let cast = if entry.variant.is_narrow { "(uint)" } else { "" };
        std::array::from_fn(|axis| {
            if axis < entry.variant.rank { format!("{cast}launch.{}", SIZES[axis]) } else { "1".into() }
        })
    }

    fn places(entry: &Entry) -> [String; 3] {
        std::array::from_fn(
            |axis| if axis < entry.variant.rank { format!("id_{}", AXES[axis]) } else { "0".into() },
        )
    }

    /// Declares the item's place. A launch may cover only a range of the last axis.
    fn ids(&self, entry: &mut Entry) {
        let (Variant { rank, is_narrow, has_tail, .. }, size) = (entry.variant, entry.size);
        let (places, mut ends) = (Self::places(entry), Self::sizes(entry));
        ends[rank - 1] = format!("({size})launch.end");
        let first = format!("({size})launch.first + ");
        for (axis, place) in places.iter().enumerate().take(rank) {
            // NVIDIA's `get_global_id` has 32 bits.
            let id = if is_narrow {
                format!(
                    "(uint)get_group_id({axis}) * (uint)get_local_size({axis}) + (uint)get_local_id({axis})"
                )
            } else {
                format!("get_group_id({axis}) * get_local_size({axis}) + get_local_id({axis})")
            };
            let span = entry.variant.span(axis);
            let id = if span > 1 { format!("({id}) * {span}") } else { id };
            entry.setup.line(format!("{size} {place} = {}{id};", if axis == rank - 1 { &first } else { "" }));
        }
        if has_tail && self.module.group.is_none() {
            let beyond = |extra: &dyn Fn(usize) -> String| {
                let tests =
                    (0..rank).map(|axis| format!("{}{} >= {}", places[axis], extra(axis), ends[axis]));
                tests.collect::<Vec<_>>().join(" || ")
            };
            let mut is_beyond = beyond(&|_| String::new());
            // Asking about the group first lets a CPU's compiler make a loop with no test for the others.
            if !is_narrow {
                let last = beyond(&|axis| format!(" - get_local_id({axis}) + get_local_size({axis}) - 1"));
                is_beyond = format!("({last}) && ({is_beyond})");
            }
            entry.setup.line(format!("if ({is_beyond}) return;"));
        }
        entry.setup.line(format!("{size} index = {};", row_major(rank, places, Self::sizes(entry))));
    }

    fn query(&self, entry: &Entry, query: usize) -> String {
        let (Variant { rank, is_narrow, width, .. }, group) = (entry.variant, self.module.group);
        let (sizes, mut places, each) = (Self::sizes(entry), Self::places(entry), group.unwrap_or([1; 3]));
        if width > 1 {
            places[0] = "(index + i)".into();
        }
        let local: [_; 3] = std::array::from_fn(|axis| match each[axis] {
            1 => "0".into(),
            // It tells the compiler the range, so that checks against it fold away.
            size if is_narrow => format!("min((uint)get_local_id({axis}), {}u)", size - 1),
            _ => format!("get_local_id({axis})"),
        });
        let in_groups = |all: &[String; 3]| {
            std::array::from_fn(|axis| {
                if each[axis] == 1 { all[axis].clone() } else { format!("({} / {})", all[axis], each[axis]) }
            })
        };
        let (own_group, groups): ([_; 3], [_; 3]) = (in_groups(&places), in_groups(&sizes));
        let all = [
            [if width > 1 { "index + i" } else { "index" }.into()].into(),
            places.to_vec(),
            vec![row_major(rank, local.clone(), each.map(|size| size.to_string()))],
            local.into(),
            vec![sizes[..rank].join(" * ")],
            sizes.into(),
            vec![row_major(rank, own_group.clone(), groups.clone())],
            own_group.into(),
            vec![each.iter().product::<usize>().to_string(), groups[..rank].join(" * ")],
        ];
        all.concat().swap_remove(query)
    }

    /// Declares what a parameter of the body needs, and gives its value.
    fn argument(&mut self, entry: &mut Entry, kind: Parameter, name: &str, ty: &Type) -> String {
        let name = entry.names.variable(name);
        match (kind, ty) {
            (Parameter::Item, _) => {
                let is_used = |query| {
                    self.module.any_expr(|it| {
                        it.op == Op::Part(query) && it.operands[0].ty.shape() == Some(&Shape::Item)
                    })
                };
                let fields = ty.fields().iter().enumerate().filter(|(query, _)| is_used(*query));
                let fields: Vec<_> = fields
                    .map(|(query, it)| format!(".{} = {}", it.name, self.query(entry, query)))
                    .collect();
                format!("({}){{{}}}", self.types.name(ty), fields.join(", "))
            }
            (Parameter::Local, _) => {
                let (all, mut cell) = (ty.part(0), ty.part(0));
                while let Type::Array(..) = cell {
                    cell = cell.part(0);
                }
                let (first, step) = (
                    self.query(entry, Query::LocalIndex as usize),
                    self.query(entry, Query::GroupSize as usize),
                );
                let (count, zero, cell) =
                    (all.size() / cell.size(), self.zero(&cell), self.types.name(&cell));
                entry.setup.line(format!("local {};", self.types.declaration(&all, &name)));
                entry.setup.line(format!("for (uint i = 0; i < {count}; i += {step}) {{"));
                entry.setup.line(format!(
                    "if (i + {first} < {count}) ((local {cell} *)&{name})[i + {first}] = ({cell}){zero};"
                ));
                entry.setup.line("}");
                format!("&{name}")
            }
            (Parameter::Each, Type::Struct(it)) if it.shape == Shape::Slice => {
                let is_written = matches!(ty.part(0), Type::Pointer(it) if it.unique);
                let (start, len) = (
                    self.memory(entry, &name, &ty.part(0).part(0), Some(is_written)),
                    entry.length(&format!("{name}_len")),
                );
                format!("({}){{{start} + (ulong)index * {len}, {len}}}", self.types.name(ty))
            }
            (Parameter::Each, _) => {
                let (borrow, element, is_written) =
                    if let Type::Pointer(it) = ty { ("&", &it.to, it.unique) } else { ("", ty, false) };
                let name = self.memory(entry, &name, element, Some(is_written));
                if entry.variant.width == 1 {
                    return format!("{borrow}{name}[index]");
                }
                let copy = entry.names.add(&format!("{name}_copy"));
                let value = format!("{borrow}{copy}.at[i]");
                entry.staged.push(Staged { name, copy, element: element.clone(), is_written });
                value
            }
            _ if ty.has_pointers() => {
                self.whole(entry, &name, ty, (kind != Parameter::Cells).then_some(false))
            }
            _ => {
                entry.parameters.push(self.types.declaration(ty, &name));
                name
            }
        }
    }

    /// Declares a pointer into a buffer. Unless it is to cells, nothing else writes what it reaches.
    fn memory(&mut self, entry: &mut Entry, name: &str, element: &Type, is_written: Option<bool>) -> String {
        let (buffer, offset, ty) = (
            entry.names.add(&format!("{name}_buffer")),
            entry.number(&format!("{name}_offset")),
            self.types.name(element),
        );
        let (constant, restrict) = (
            if is_written == Some(false) { "const " } else { "" },
            if is_written.is_some() { "restrict " } else { "" },
        );
        entry.parameters.push(format!("global {constant}uchar *{restrict}{buffer}"));
        entry.setup.line(format!("global {ty} *{name} = (global {ty} *)({buffer} + {offset});"));
        if self.variant.has_ptx && is_written == Some(false) && element.size() == 1 {
            // Or else the offset is added anew at each access.
            entry.setup.line(format!(r#"__asm__("mov.b64 %0, %1;" : "=l"({name}) : "l"({name}));"#));
        }
        name.into()
    }

    /// A reference, a slice or a view, field by field.
    fn whole(&mut self, entry: &mut Entry, name: &str, ty: &Type, is_written: Option<bool>) -> String {
        let parts: Vec<_> = match ty {
            Type::Pointer(it) => return self.memory(entry, name, &it.to, is_written),
            Type::Scalar(_) | Type::Vector(..) => return entry.length(name),
            Type::Array(_, rank) => (0..*rank).map(|axis| entry.length(&format!("{name}_{axis}"))).collect(),
            Type::Struct(it) => {
                let mut field = |field: &bufschema_core::backend::ir::Field| {
                    let name = entry.names.add(&format!("{name}_{}", field.name));
                    self.whole(entry, &name, &field.ty, is_written)
                };
                it.fields.iter().map(&mut field).collect()
            }
        };
        let parts = if matches!(ty, Type::Array(..)) {
            format!("{{{}}}", parts.join(", "))
        } else {
            parts.join(", ")
        };
        entry.setup.line(format!("{} = {{{parts}}};", self.types.declaration(ty, name)));
        name.into()
    }

    /// Runs items of several rows or planes, which share the work that depends on the other axes.
    fn steps(entry: &mut Entry, call: &str, stops: bool) {
        let (Variant { rank, steps, .. }, size) = (entry.variant, entry.size);
        let (place, stride) = (&Self::places(entry)[rank - 1], Self::sizes(entry)[..rank - 1].join(" * "));
        entry.setup.line("#pragma unroll");
        entry.setup.line(format!("for (uint i = 0; i < {steps}; i++, index += {stride}) {{"));
        entry.setup.line(call);
        let fault = if stops { "fault || " } else { "" };
        entry.setup.line(format!("if ({fault}++{place} == ({size})launch.end) break;"));
        entry.setup.line("}");
    }

    /// Runs several items on copies of their elements, which move as whole vectors.
    fn several(&mut self, entry: &mut Entry, call: &str) {
        let (width, size, out) = (entry.variant.width, entry.size, &mut entry.setup);
        let vector = |it: &Staged| {
            it.element
                .lane()
                .map(|lane| Builtin { scalar: stored(lane), lanes: width }.to_string())
                .unwrap_or_default()
        };
        let written = || entry.staged.iter().filter(|it| it.is_written);
        for it in &entry.staged {
            out.line(format!(
                "union {{ {} all; {} at[{width}]; }} {};",
                vector(it),
                self.types.name(&it.element),
                it.copy
            ));
        }
        out.line(format!("if (index + {width} <= ({size})launch.end) {{"));
        entry.staged.iter().for_each(|it| {
            out.line(format!("{}.all = *(global {} *)&{}[index];", it.copy, vector(it), it.name))
        });
        out.line("#pragma unroll");
        out.line(format!("for (uint i = 0; i < {width}; i++) {call}"));
        written().for_each(|it| {
            out.line(format!("*(global {} *)&{}[index] = {}.all;", vector(it), it.name, it.copy))
        });
        out.line(format!("}} else for (const uint i = 0; index < ({size})launch.end; index++) {{"));
        entry.staged.iter().for_each(|it| out.line(format!("{}.at[0] = {}[index];", it.copy, it.name)));
        out.line(call);
        written().for_each(|it| out.line(format!("{}[index] = {}.at[0];", it.name, it.copy)));
        out.line("}");
    }
}
