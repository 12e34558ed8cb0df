//! The operations of expressions.

/// What an [`Expr`](super::Expr) does with its operands.
///
/// None can fault: checks are statements of their own. Only `Load`, `Atomic` and `Call` depend on
/// when they run, and each of those is the whole expression of its statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// A scalar with these bits.
    Constant(u64),
    /// All zeros.
    Zero,
    /// The function's variable with this index.
    Variable(usize),
    /// The module's table with this index.
    Table(usize),
    /// A field of a struct, a lane of a vector, or an element of an array.
    Part(usize),
    /// An element of an array, or at a distance from a pointer.
    Index,
    /// What a pointer points to.
    Deref,
    /// A pointer to a place.
    Address,
    /// The operand as a value, though it is a place. For a slice, its elements as a place.
    Same,
    /// A value with the operands as these parts. The others are zero.
    Make(Vec<usize>),
    /// Wrapping arithmetic on two scalars of one type, or on two vectors of `f32` or `f64`. No
    /// 16-bit float is an operand, a divisor is valid, and a shift is shorter than its type.
    Binary(Binary),
    /// A comparison of two scalars of one type.
    Compare(Compare),
    /// Wrapping negation.
    Negate,
    /// The complement of an integer or a `bool`.
    Not,
    /// The second operand if the first is true, and else the third.
    Select,
    /// The index that is the second operand if the first is true, and else 0. The first only matters
    /// to an item that carries on after a fault.
    Guard,
    /// Rust's `as`. A 16-bit float only converts to and from `f32`.
    Cast,
    /// The same bits as another scalar.
    Bits,
    /// A function of scalars of one type, which is not a 16-bit float.
    Math(Math),
    /// Whether this work-item has faulted.
    Faulted,
    /// What the cell behind a pointer holds.
    Load,
    /// Changes the cell behind a pointer, and gives what it held.
    Atomic(Atomic),
    /// Calls the module's function with this index.
    Call(usize),
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each is named as in Rust")]
        pub enum $name { $($variant),* }
    )*};
}

operations! {
    /// An operator with two operands.
    Binary { Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr }
    /// A comparison.
    Compare { Eq Ne Lt Le Gt Ge }
    /// A change to a cell. `CompareExchange` takes the expected value, then the new one.
    Atomic { Add Sub Min Max And Or Xor Swap CompareExchange }
    /// A method of numbers. The result has the type of the operands, even for counts of bits.
    /// `MulHigh` is the upper half of a product.
    Math {
        Min Max Abs Sqrt Cbrt Floor Ceil Round RoundTiesEven Trunc Exp Exp2 ExpM1 Ln Log2 Log10 Ln1p
        Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Powf Atan2 Hypot Copysign MulAdd
        CountOnes LeadingZeros MulHigh RotateLeft SaturatingAdd SaturatingSub
    }
    /// A field of an [`Item`](crate::kernel::Item). Those from `Count` on are the same in a group.
    Query {
        Index X Y Z LocalIndex LocalX LocalY LocalZ
        Count Width Height Depth GroupIndex GroupX GroupY GroupZ GroupSize GroupCount
    }
}
