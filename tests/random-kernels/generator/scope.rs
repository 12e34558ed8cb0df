//! What is in scope where code is being written, and the places that it offers.

use crate::function::Callee;
use crate::types::{Type, USIZE, pick};
use fastrand::Rng;

/// They are few, so that they shadow each other. Some mean something in OpenCL C.
const NAMES: [&str; 14] =
    ["a", "b", "c", "d", "e", "x", "y", "x_1", "int", "local", "min", "fault", "ok", "value"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub access: Access,
    pub is_reference: bool,
}

pub struct Place {
    pub text: String,
    pub ty: Type,
    /// The number of the variable that it is part of.
    pub root: usize,
}

/// A loop or a block that `break` can leave.
#[derive(Clone)]
pub struct Exit {
    pub label: String,
    pub is_loop: bool,
    pub value: Option<Type>,
}

/// Writes the functions of one kernel. Each `depth` says how much further code may nest.
pub struct Writer {
    pub rng: Rng,
    pub variables: Vec<Variable>,
    pub exits: Vec<Exit>,
    pub callees: Vec<Callee>,
    pub digested: Vec<Type>,
    pub result: Type,
    /// Whether the function is a case, and so has `trace`.
    pub has_trace: bool,
    /// Whether the function does things that fault for many inputs.
    pub is_reckless: bool,
    /// Whether a `break` with no label means the last exit.
    pub is_in_loop_body: bool,
    serial: usize,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            variables: Vec::new(),
            exits: Vec::new(),
            callees: Vec::new(),
            digested: Vec::new(),
            result: Type::Bool,
            has_trace: false,
            is_reckless: false,
            is_in_loop_body: false,
            serial: 0,
        }
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    /// Whether to leave out what would prevent a fault.
    pub fn dares(&mut self) -> bool {
        self.is_reckless && self.one_in(10)
    }

    pub fn serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    pub fn add(&mut self, name: &str, ty: &Type, access: Access, is_reference: bool) {
        self.variables.push(Variable { name: name.into(), ty: ty.clone(), access, is_reference });
    }

    /// A new variable, which may shadow an old one.
    pub fn declare(&mut self, ty: &Type, access: Access) -> String {
        let name = self.pick(&NAMES);
        self.add(name, ty, access, false);
        name.into()
    }

    /// A new variable that nothing shadows.
    pub fn declare_unique(&mut self, ty: &Type, access: Access, is_reference: bool) -> String {
        let name = format!("v{}", self.serial());
        self.add(&name, ty, access, is_reference);
        name
    }

    /// Forgets the variables that `write` declares.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.variables.len();
        let written = write(self);
        self.variables.truncate(count);
        written
    }

    /// Limits the use of a variable, while it is borrowed.
    pub fn limited<T>(&mut self, root: usize, most: Access, write: impl FnOnce(&mut Self) -> T) -> T {
        let old = self.variables[root].access;
        self.variables[root].access = if old < most { old } else { most };
        let written = write(self);
        self.variables[root].access = old;
        written
    }

    pub fn is_visible(&self, root: usize) -> bool {
        self.variables[root + 1..].iter().all(|it| it.name != self.variables[root].name)
    }

    pub fn place_of(&mut self, ty: &Type, access: Access, depth: u32) -> Option<Place> {
        self.place(&|it| it == ty, access, depth)
    }

    /// A place that holds a value of any type.
    pub fn any_place(&mut self, access: Access, depth: u32) -> Option<Place> {
        self.place(&|it| !matches!(it, Type::Slice(_) | Type::Record("Input")), access, depth)
    }

    pub fn place(&mut self, wanted: &dyn Fn(&Type) -> bool, access: Access, depth: u32) -> Option<Place> {
        let suits = |root: &usize| {
            let it = &self.variables[*root];
            it.access >= access && it.ty.reaches(wanted) && self.is_visible(*root)
        };
        let roots: Vec<_> = (0..self.variables.len()).filter(suits).collect();
        let root = self.rng.choice(roots)?;
        let Variable { name: mut text, mut ty, is_reference, .. } = self.variables[root].clone();
        if is_reference && !matches!(ty, Type::Slice(_)) && (wanted(&ty) || self.one_in(4)) {
            text = format!("(*{text})");
        }
        loop {
            let fields: Vec<_> = ty.fields().into_iter().filter(|it| it.1.reaches(wanted)).collect();
            let element = ty.element().filter(|it| it.reaches(wanted)).cloned();
            if wanted(&ty) && (fields.is_empty() && element.is_none() || self.rng.bool()) {
                return Some(Place { text, ty, root });
            }
            (text, ty) = match element {
                Some(element) => (format!("{text}[{}]", self.index(root, &ty, depth)), element),
                None => {
                    let (name, ty) = self.pick(&fields);
                    (format!("{text}.{name}"), ty)
                }
            };
        }
    }

    /// An index, which is nearly always in range. No slice in scope is empty.
    fn index(&mut self, root: usize, within: &Type, depth: u32) -> String {
        let (len, least) = match within {
            Type::Array(_, len) => (len.to_string(), *len),
            _ => (format!("{}.len()", self.variables[root].name), 1),
        };
        if depth == 0 || self.one_in(3) {
            return self.rng.usize(..least).to_string();
        }
        let index = self.expr(&USIZE, depth - 1);
        if self.dares() { format!("{index} % ({len} + 1)") } else { format!("{index} % {len}") }
    }

    /// A `usize` below `limit` that depends on the input.
    pub fn small(&mut self, limit: usize) -> String {
        let ty = Type::integer(&mut self.rng);
        format!("({} as usize % {limit})", self.expr(&ty, 0))
    }
}
