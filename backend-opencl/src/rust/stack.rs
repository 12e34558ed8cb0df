//! Keeps a kernel's arrays within the stack of a CPU device's threads.
//!
//! PoCL gives each item of a group its own copy of them there, and crashes when they don't fit.

use crate::{Device, DeviceKind};
use bufschema_core::backend::ir::{Module, Type};
use bufschema_core::{Error, Result};

/// What the smallest of the systems gives a thread.
const USUAL_STACK: usize = 512 << 10;

/// The stack of a thread that asks for no other size, as a driver's don't.
fn thread_stack() -> usize {
    #[cfg(unix)]
    {
        let (mut attributes, mut size) = (std::mem::MaybeUninit::uninit(), USUAL_STACK);
        // SAFETY: the attributes are only used once they are initialised, and are then destroyed.
        unsafe {
            if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
                libc::pthread_attr_getstacksize(attributes.as_ptr(), &raw mut size);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
            }
        }
        size
    }
    #[cfg(not(unix))]
    USUAL_STACK
}

fn array_bytes(ty: &Type) -> usize {
    if let Type::Array(..) = ty { ty.size() } else { ty.fields().iter().map(|it| array_bytes(&it.ty)).sum() }
}

/// The most that an item's arrays take. A compiler may let several share their bytes.
pub(super) fn bytes_per_item(module: &Module) -> usize {
    let variables = module.functions.iter().flat_map(|it| &it.variables);
    variables.map(|it| array_bytes(&it.ty)).fold(0, usize::saturating_add)
}

/// The most items that a group can have. Half of the stack is left for all else.
pub(super) fn largest_group(module: &Module, device: &Device) -> Result<usize> {
    let (each, room) = (bytes_per_item(module), thread_stack() / 2);
    let Some(largest) = room.checked_div(each).filter(|_| device.kind == DeviceKind::Cpu) else {
        return Ok(usize::MAX);
    };
    let items = module.group.map_or(1, |group| group.iter().product());
    if largest >= items {
        return Ok(largest);
    }
    let reason = format!(
        "has {room} bytes of stack for a group's arrays, but `{}` needs up to {each} for each of {items} \
        items: make the arrays or the group smaller, or give each item a chunk of a buffer",
        module.name
    );
    Err(Error::Unsupported { device: device.name.clone(), reason })
}
