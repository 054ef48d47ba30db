//! Joins shaders into a program, and cuts each kernel out of it with just the buffers that it uses.

use super::GROUP;
use std::collections::HashMap;
use std::fmt::Write;
use wgpu::naga::valid::{Capabilities, GlobalUse, ValidationFlags, Validator};
use wgpu::naga::{self, AddressSpace, Module, StorageAccess, TypeInner};

/// The words that go with a dispatch: the count, the list, two colours, and then the kernel's arguments.
pub(super) const CALL_WORDS: usize = 32;
pub(super) const HEAD_WORDS: usize = 4;

/// A WGSL file, with what it takes from Rust. [`shader!`](crate::shader) makes one.
pub struct Shader {
    #[doc(hidden)]
    pub source: &'static str,
    #[doc(hidden)]
    pub constants: fn() -> Vec<(&'static str, String)>,
    #[doc(hidden)]
    pub layouts: &'static [fn() -> String],
    #[doc(hidden)]
    pub parts: &'static [Shader],
}

/// Declares `SHADER`: the WGSL file beside this one, the constants of Rust that it alone sees, the structs that it brings
/// into the program, and the shaders that come with it.
#[macro_export]
macro_rules! shader {
    (
        $($file:literal $(,)?)? $(constants [$($name:ident $(= $value:expr)?),* $(,)?] $(,)?)?
        $(layouts [$($layout:ty),* $(,)?] $(,)?)? $(parts [$($part:expr),* $(,)?] $(,)?)?
    ) => {
        pub(crate) const SHADER: $crate::gpu::Shader = $crate::gpu::Shader {
            source: concat!($(include_str!($file))?),
            constants: || vec![$($((stringify!($name), $crate::gpu::Constant::literal(&$crate::shader!(@value $name $($value)?)))),*)?],
            layouts: &[$($(<$layout as $crate::gpu::Layout>::declaration),*)?],
            parts: &[$($($part),*)?],
        };
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// A value that WGSL can be given as a constant.
pub trait Constant {
    /// As WGSL writes it.
    fn literal(&self) -> String;
}

macro_rules! constants {
    ($($type:ty => $format:literal),*) => {$(
        impl Constant for $type {
            fn literal(&self) -> String {
                format!($format, self)
            }
        }
    )*};
}

constants!(f32 => "{:e}f", u8 => "{}u", u32 => "{}u", usize => "{}u");

impl Constant for crate::Vec3 {
    fn literal(&self) -> String {
        format!("vec3({})", self.to_array().map(|part| part.literal()).join(", "))
    }
}

impl<T: Constant, const N: usize> Constant for [T; N] {
    fn literal(&self) -> String {
        let parts = self.each_ref().map(T::literal).join(", ");
        // A pair of numbers is a vector.
        if N == 2 && !parts.contains('(') { format!("vec2({parts})") } else { format!("array({parts})") }
    }
}

pub(super) struct Kernel {
    pub name: String,
    pub argument_words: usize,
    /// Each buffer that it uses, and whether it writes it.
    pub buffers: Vec<(usize, bool)>,
}

pub(super) struct Declared {
    pub name: String,
    /// The bytes of an element, or of the whole if it is no list.
    pub stride: usize,
    pub is_uniform: bool,
    has_atomics: bool,
}

/// The kernels and buffers of some shaders.
pub struct Program {
    module: Module,
    pub(super) kernels: Vec<Kernel>,
    pub(super) buffers: Vec<Declared>,
    kernel_names: HashMap<String, usize>,
    buffer_names: HashMap<String, usize>,
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl Shader {
    /// Adds its text, and that of its parts.
    pub fn append_to(&self, text: &mut String) {
        self.layouts.iter().for_each(|declaration| text.push_str(&declaration()));
        // Files have constants of one name, so each file's get a suffix.
        let (constants, suffix) = ((self.constants)(), format!("_{}", text.len()));
        for (name, value) in &constants {
            assert!(self.source.contains(name), "a shader does not use its constant {name}");
            _ = writeln!(text, "const {name}{suffix} = {value};");
        }
        for piece in self.source.split_inclusive(|letter| !is_in_name(letter)) {
            let (word, rest) =
                piece.split_at(piece.find(|letter| !is_in_name(letter)).unwrap_or(piece.len()));
            let is_constant = constants.iter().any(|constant| constant.0 == word);
            text.extend([word, if is_constant { &suffix } else { "" }, rest]);
        }
        self.parts.iter().for_each(|part| part.append_to(text));
    }
}

/// The kernel that a function is, with its entry point. `signature` follows `fn`.
fn entry_point(signature: &str) -> Option<(Kernel, String)> {
    let (name, parameters) = signature.split_once(')')?.0.split_once('(')?;
    let mut types = parameters.split(',').filter_map(|parameter| Some(parameter.split_once(':')?.1.trim()));
    let (kind, mut arguments, mut end) = (types.next()?, String::new(), HEAD_WORDS);
    for parameter in types {
        let width = parameter.strip_prefix("vec").map_or(Some(1), |rest| rest[..1].parse().ok())?;
        let words: Vec<_> =
            (end..end + width).map(|word| format!("call.words[{}][{}]", word / 4, word % 4)).collect();
        _ = match (parameter, width) {
            ("bool", _) => write!(arguments, ", {} != 0u", words[0]),
            (_, 1) => write!(arguments, ", bitcast<{parameter}>({})", words[0]),
            _ => write!(arguments, ", bitcast<{parameter}>(vec{width}u({}))", words.join(", ")),
        };
        end += width;
    }
    let body = match kind {
        "Item" => format!("if index < item_count {{ {name}(index{arguments}); }}"),
        "Lane" => format!("if group_index < group_count {{ {name}(index{arguments}); }}"),
        "Row" => format!(
            "for (var colour = call.words[0].z; colour < call.words[0].w; colour++) {{
                let end = colour_starts[colour + 1u];
                for (var at = colour_starts[colour] + index; at < end; at += size.x * size.y * GROUP) {{
                    {name}(colour_order[at]{arguments});
                }}
                storageBarrier();
            }}"
        ),
        _ => return None,
    };
    let count = if kind == "Row" { "" } else { "count_items();" };
    let text = format!(
        "@compute @workgroup_size(GROUP) fn run_{name}(
            @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) size: vec3u, @builtin(local_invocation_index) own: u32
        ) {{
            lane = own;
            group_index = id.y * size.x + id.x;
            let index = group_index * GROUP + lane;
            {count}
            {body}
        }}\n"
    );
    Some((Kernel { name: name.into(), argument_words: end - HEAD_WORDS, buffers: Vec::new() }, text))
}

fn has_atomics(module: &Module, of: naga::Handle<naga::Type>) -> bool {
    match &module.types[of].inner {
        TypeInner::Atomic(_) => true,
        TypeInner::Array { base, .. } => has_atomics(module, *base),
        TypeInner::Struct { members, .. } => members.iter().any(|member| has_atomics(module, member.ty)),
        _ => false,
    }
}

impl Program {
    /// These shaders, after those of this crate. It panics if they are wrong, which no input can make them.
    pub fn new(shaders: &[Shader]) -> Self {
        let mut text =
            format!("const GROUP = {GROUP}u;\nstruct Call {{ words: array<vec4u, {}> }}\n", CALL_WORDS / 4);
        [super::SHADER].iter().chain(shaders).for_each(|shader| shader.append_to(&mut text));
        let (mut kernels, entries): (Vec<_>, String) = text.split("\nfn ").filter_map(entry_point).unzip();
        text += &entries;
        let module = naga::front::wgsl::parse_str(&text)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        let info =
            Validator::new(ValidationFlags::all() - ValidationFlags::BINDINGS, Capabilities::IMMEDIATES)
                .validate(&module)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));

        let mut buffers = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            if matches!(global.space, AddressSpace::Storage { .. } | AddressSpace::Uniform) {
                for (index, kernel) in kernels.iter_mut().enumerate() {
                    let usage = info.get_entry_point(index)[handle];
                    let writes = usage.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
                    kernel.buffers.extend((!usage.is_empty()).then_some((buffers.len(), writes)));
                }
                buffers.push(Declared {
                    name: global.name.clone().unwrap_or_default(),
                    // That of a list is the size of one element.
                    stride: module.types[global.ty].inner.size(module.to_ctx()) as usize,
                    is_uniform: global.space == AddressSpace::Uniform,
                    has_atomics: has_atomics(&module, global.ty),
                });
            }
        }
        let kernel_names = kernels.iter().map(|kernel| kernel.name.clone()).zip(0..).collect();
        let buffer_names = buffers.iter().map(|buffer| buffer.name.clone()).zip(0..).collect();
        Self { module, kernels, buffers, kernel_names, buffer_names }
    }

    /// Each kernel's name, with the number of storage buffers that it binds.
    pub fn kernels(&self) -> impl Iterator<Item = (&str, usize)> {
        let is_storage = |used: &&(usize, bool)| !self.buffers[used.0].is_uniform;
        self.kernels
            .iter()
            .map(move |kernel| (&*kernel.name, kernel.buffers.iter().filter(is_storage).count()))
    }

    pub(super) fn kernel(&self, name: &str) -> usize {
        *self.kernel_names.get(name).unwrap_or_else(|| panic!("no shader has a kernel {name}"))
    }

    pub(super) fn buffer(&self, name: &str) -> usize {
        *self.buffer_names.get(name).unwrap_or_else(|| panic!("no shader has a buffer {name}"))
    }

    /// A buffer that a kernel only reads is bound so, which lets the device cache it.
    pub(super) fn is_read_only(&self, (buffer, writes): (usize, bool)) -> bool {
        !writes && !self.buffers[buffer].has_atomics
    }

    /// One kernel alone, with its buffers bound in order.
    pub(super) fn module_of(&self, kernel: usize) -> Module {
        let (mut module, used) = (self.module.clone(), &self.kernels[kernel].buffers);
        module.entry_points = vec![module.entry_points.swap_remove(kernel)];
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        for (_, global) in module.global_variables.iter_mut() {
            let is_it = |used: &(usize, bool)| Some(&self.buffers[used.0].name) == global.name.as_ref();
            if let Some(binding) = used.iter().position(is_it) {
                global.binding = Some(naga::ResourceBinding { group: 0, binding: binding as u32 });
                if global.space != AddressSpace::Uniform && self.is_read_only(used[binding]) {
                    global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
                }
            }
        }
        module
    }
}
