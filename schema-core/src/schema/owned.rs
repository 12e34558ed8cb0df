//! Moves the owned form of a schema, the struct itself, into a buffer and out of it.

use super::cursor::Cursor;
use super::description::{Description, Form, Role};
use super::layout::Layout;
use crate::accelerator::aligned::vec_for;
use crate::parallel;
use crate::storage::Intent;
use crate::types::{Member, Type};
use crate::{Element, Error, Result};
use std::marker::PhantomData;
use std::slice::Iter;

/// One field of an owned value. A value gives one for each field of its description, in order,
/// with those of a nested schema in its place.
pub struct Source<'a> {
    /// A length's value, or a number of elements.
    number: i128,
    data: *const u8,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Source<'a> {
    /// The value of a length field.
    pub fn length(number: i128) -> Self {
        Self { number, data: std::ptr::null(), borrow: PhantomData }
    }

    pub(crate) fn data<T: Element>(values: &'a [T]) -> Self {
        Self { number: values.len() as i128, data: values.as_ptr().cast(), borrow: PhantomData }
    }
}

fn next<'a, 'b>(sources: &mut Iter<'a, Source<'b>>) -> &'a Source<'b> {
    sources.next().expect("a value exposes each of its fields")
}

/// Appends the dims of a value.
pub(crate) fn dims(
    description: &Description,
    sources: &mut Iter<'_, Source<'_>>,
    out: &mut Vec<usize>,
) -> Result<()> {
    if let Form::Element(_) = description.form {
        next(sources);
    }
    for (index, field) in description.fields().iter().enumerate() {
        match field.role {
            Role::Nested(inner) => dims(inner, sources, out)?,
            Role::Length(_) => match next(sources).number {
                value @ ..0 => {
                    return Err(Error::NegativeLength { field: description.qualified(index), value });
                }
                value => out.push(usize::try_from(value).unwrap_or(usize::MAX)),
            },
            Role::Fixed(_) | Role::Array(..) | Role::Columns(..) => _ = next(sources),
        }
    }
    Ok(())
}

/// Checks that a field's lengths and `Vec`s are those of `layout`. `None` is the whole schema.
pub(crate) fn verify(
    layout: &Layout,
    field: Option<usize>,
    sources: &mut Iter<'_, Source<'_>>,
) -> Result<()> {
    let description = layout.description();
    if let Form::Element(_) = description.form {
        next(sources);
        return Ok(());
    }
    for index in field.map_or(0..description.fields().len(), |index| index..index + 1) {
        let what = match description.fields()[index].role {
            Role::Nested(_) => {
                verify(layout.nested(index), None, sources)?;
                continue;
            }
            Role::Fixed(_) => {
                next(sources);
                continue;
            }
            Role::Length(_) => "the array that is measured by",
            Role::Array(..) | Role::Columns(..) => "the `Vec` for",
        };
        let (found, expected) = (next(sources).number, layout.number(index));
        if found != expected as i128 {
            let what = format!("{what} `{}`", description.qualified(index));
            return Err(Error::LengthMismatch { what, expected, found: found as usize });
        }
    }
    Ok(())
}

/// Overwrites a field, or with `None` the whole schema.
///
/// # Safety
/// Those bytes are borrowed uniquely, and `sources` are of their types and passed [`verify`].
pub(crate) unsafe fn store(
    cursor: Cursor<'_>,
    field: Option<usize>,
    sources: &mut Iter<'_, Source<'_>>,
) -> Result<()> {
    let (layout, description) = (cursor.layout, cursor.layout.description());
    let copy = |bytes: std::ops::Range<usize>, source: &Source<'_>| {
        let bytes = cursor.base + bytes.start..cursor.base + bytes.end;
        // SAFETY: the caller's promise.
        unsafe { cursor.storage.store(bytes, source.data) }
    };
    if let Form::Element(_) = description.form {
        return copy(field.map_or(0..layout.size(), |index| layout.bytes(index)), next(sources));
    }
    for index in field.map_or(0..description.fields().len(), |index| index..index + 1) {
        match description.fields()[index].role {
            Role::Length(_) => _ = next(sources),
            Role::Fixed(_) | Role::Array(..) => copy(layout.bytes(index), next(sources))?,
            // SAFETY: the caller's promise.
            Role::Nested(_) => unsafe { store(cursor.nested(index), None, sources)? },
            Role::Columns(record, _) => {
                let records = next(sources).data.cast_mut();
                // SAFETY: the caller's promise. The records are only read.
                unsafe { transpose(cursor, index, record, records, Intent::Overwrite)? }
            }
        }
    }
    Ok(())
}

/// # Safety
/// The field at `index` holds the columns of `T`, and is borrowed.
pub(crate) unsafe fn load_columns<T: Element>(cursor: Cursor<'_>, index: usize) -> Result<Vec<T>> {
    let len = cursor.layout.number(index);
    let mut records = vec_for::<T>(len)?;
    // SAFETY: there is room for `len` records, and every field of each gets a checked value.
    unsafe {
        transpose(cursor, index, T::TYPE, records.as_mut_ptr().cast(), Intent::Read)?;
        records.set_len(len);
    }
    Ok(records)
}

/// Copies between columns and records: from the columns to read, and into them to overwrite.
///
/// # Safety
/// The field at `index` holds the columns of `record`, and is borrowed as `intent` needs. `records`
/// has room for as many, and to overwrite it holds them.
unsafe fn transpose(
    cursor: Cursor<'_>,
    index: usize,
    record: &Type,
    records: *mut u8,
    intent: Intent,
) -> Result<()> {
    /// Records that stay in cache while each of their columns is copied.
    const BLOCK: usize = 512;
    let len = cursor.layout.number(index);
    let bytes = cursor.layout.bytes(index);
    // SAFETY: the caller's borrow. Nothing below can fail before every column is written.
    let host = unsafe { cursor.storage.host(cursor.base + bytes.start..cursor.base + bytes.end, intent)? };
    let cursor = Cursor { host, ..cursor };
    let (mut columns, mut end) = (Vec::new(), bytes.start);
    for (column, member) in record.members().iter().enumerate() {
        let start = cursor.layout.column_offset(index, column);
        if intent == Intent::Overwrite {
            // The gap before a column may hold an earlier buffer's bytes, which would count as valid.
            // SAFETY: columns are in order, so it is inside the field, which is borrowed uniquely.
            unsafe { cursor.pointer::<u8>(end).write_bytes(0, start - end) };
        }
        columns.push((parallel::Pointer(cursor.pointer(start)), member));
        end = start + len * member.ty.size;
    }
    let records = parallel::Pointer(records);
    parallel::split(len, record.size, |share| {
        for first in share.clone().step_by(BLOCK) {
            let count = BLOCK.min(share.end - first);
            for &(column, &Member { ty, offset, .. }) in &columns {
                let packed = (column.at(first * ty.size), ty.size);
                let spread = (records.at(first * record.size + offset), record.size);
                let (from, to) = if intent == Intent::Read { (packed, spread) } else { (spread, packed) };
                // SAFETY: both hold `count` more values, and no other share touches them.
                unsafe { parallel::copy_strided(from, to, ty.size, count) };
            }
        }
    });
    Ok(())
}
