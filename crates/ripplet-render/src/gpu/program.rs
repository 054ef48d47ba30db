//! Joins the shaders, and finds what each entry point reads and writes.

use ripplet_compute::gpu::Shader;
use std::collections::HashMap;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{self, AddressSpace, Module};

/// A buffer, texture or sampler in the first group of bindings.
#[derive(Clone)]
pub(super) struct Global {
    pub name: String,
    pub binding: u32,
    pub is_written: bool,
}

#[derive(Default)]
pub(super) struct Entry {
    pub globals: Vec<Global>,
    /// Whether it uses the second group, which holds a material's textures.
    pub has_maps: bool,
}

pub(crate) struct Program {
    pub(super) module: Module,
    entries: HashMap<String, Entry>,
}

impl Program {
    /// It panics if the shader is wrong, which no input can make it.
    pub fn new(shader: &Shader) -> Self {
        let mut text = String::new();
        shader.append_to(&mut text);
        let mut module = naga::front::wgsl::parse_str(&text)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        for ((_, global), binding) in module.global_variables.iter_mut().zip(0..) {
            if matches!(
                global.space,
                AddressSpace::Storage { .. } | AddressSpace::Uniform | AddressSpace::Handle
            ) {
                global.binding.get_or_insert(naga::ResourceBinding { group: 0, binding });
            }
        }
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));

        let mut entries = HashMap::<String, Entry>::new();
        for (index, point) in module.entry_points.iter().enumerate() {
            let entry = entries.entry(point.name.clone()).or_default();
            let used = module
                .global_variables
                .iter()
                .filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty());
            for (name, place) in used.filter_map(|(_, global)| global.name.as_ref().zip(global.binding)) {
                let written = name.strip_suffix("_out");
                let global = Global {
                    name: written.unwrap_or(name).into(),
                    binding: place.binding,
                    is_written: written.is_some(),
                };
                entry.globals.extend((place.group == 0).then_some(global));
                entry.has_maps |= place.group == 1;
            }
        }
        Self { module, entries }
    }

    pub(super) fn entry(&self, name: &str) -> &Entry {
        self.entries.get(name).unwrap_or_else(|| panic!("no shader has an entry point {name}"))
    }
}
