//! A glTF file that is loaded: its document, its buffers, and the numbers in them.

use super::document::{self, invalid};
use crate::error::{InputError, Place, Result, shortened};
use crate::import::limits::{LARGEST_MESH_FILE, file_too_large};
use crate::import::{Beside, COPY_AGAIN};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;
use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};
use percent_encoding::percent_decode_str;
use serde_json::Value;

pub(super) struct Asset {
    file: Place,
    pub document: Document,
    /// With what the document leaves out, unchecked.
    pub json: Value,
    buffers: Vec<Vec<u8>>,
    /// Of all the buffers.
    length: usize,
}

impl Asset {
    /// Its images are not opened yet.
    pub fn load(name: &str, bytes: &[u8], beside: Beside<'_>) -> Result<Self> {
        let file = Place::whole(name);
        let (document, json, mut chunk) = document::read(&file, bytes)?;
        let (mut buffers, mut length) = (Vec::new(), 0);
        for buffer in document.buffers() {
            let bytes = match buffer.source() {
                Source::Bin => chunk.take().unwrap_or_default(),
                Source::Uri(uri) => resolve(&file, uri, beside)?,
            };
            length += bytes.len();
            if length as u64 > LARGEST_MESH_FILE {
                return Err(file_too_large(&file, LARGEST_MESH_FILE));
            }
            buffers.push(bytes);
        }
        Ok(Self { file, document, json, buffers, length })
    }

    pub fn name(&self) -> &str {
        self.file.name()
    }

    pub fn invalid(&self, cause: &str) -> InputError {
        invalid(&self.file, cause)
    }

    /// The accessor that some JSON gives the number of.
    pub fn accessor(&self, number: &Value) -> Result<Accessor<'_>> {
        let found = number.as_u64().and_then(|number| self.document.accessors().nth(number as usize));
        found.ok_or_else(|| self.invalid(&format!("{number} is not one of the accessors")))
    }

    /// Finite numbers for each of `count` vertices, from that accessor if there is one.
    pub fn attribute<const N: usize>(
        &self,
        number: &Value,
        count: usize,
        default: f32,
    ) -> Result<Vec<[f32; N]>> {
        if number.is_null() {
            return Ok(vec![[default; N]; count]);
        }
        let values =
            self.read_first(count, &self.accessor(number)?, |value: [f64; N]| value.map(|part| part as f32))?;
        if values.len() < count || !values.as_flattened().iter().all(|part| part.is_finite()) {
            return Err(self.invalid(&format!("accessor {number} needs {count} finite values")));
        }
        Ok(values)
    }

    /// The bytes of one of the JSON's images.
    pub fn image(&self, image: &Value, beside: Beside<'_>) -> Result<Vec<u8>> {
        if let Some(uri) = image["uri"].as_str() {
            return resolve(&self.file, uri, beside);
        }
        let view = image["bufferView"].as_u64().and_then(|number| self.document.views().nth(number as usize));
        let bytes = view
            .and_then(|view| self.buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length()));
        bytes.map(Vec::from).ok_or_else(|| self.invalid("an image is outside its buffer"))
    }

    /// The elements of an accessor, which must have `N` components of any type. The crate's own iterators
    /// take no quantised positions, and panic on an empty or mistyped accessor.
    pub fn read<T: Clone, const N: usize>(
        &self,
        accessor: &Accessor<'_>,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        self.read_first(accessor.count(), accessor, convert)
    }

    pub fn read_first<T: Clone, const N: usize>(
        &self,
        most: usize,
        accessor: &Accessor<'_>,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let (index, count, ty) = (accessor.index(), accessor.count().min(most), accessor.data_type());
        if accessor.dimensions().multiplicity() != N {
            return Err(self.invalid(&format!("accessor {index} is of the wrong type for its use")));
        }
        let outside = || self.file.error(format!("accessor {index} reaches outside its buffer"), COPY_AGAIN);
        let element = |bytes: &[u8]| {
            convert(std::array::from_fn(|i| component(&bytes[i * ty.size()..], ty, accessor.normalized())))
        };
        let mut elements: Vec<T> = match accessor.view() {
            Some(view) => self
                .rows(&view, accessor.offset(), count, accessor.size())
                .ok_or_else(outside)?
                .map(element)
                .collect(),
            // Zeros take no room in the file, but they match one for one something that does.
            None if count > self.length => return Err(outside()),
            None => vec![convert([0.0; N]); count],
        };
        if let Some(sparse) = accessor.sparse() {
            let (indices, values) = (sparse.indices(), sparse.values());
            let index_type = match indices.index_type() {
                IndexType::U8 => DataType::U8,
                IndexType::U16 => DataType::U16,
                IndexType::U32 => DataType::U32,
            };
            // The indices ascend, so no later one is among the first `count`.
            let changes = sparse.count().min(count);
            let indices = self.rows(&indices.view(), indices.offset(), changes, index_type.size());
            let values = self.rows(&values.view(), values.offset(), changes, accessor.size());
            for (index, value) in indices.ok_or_else(outside)?.zip(values.ok_or_else(outside)?) {
                match component(index, index_type, false) as usize {
                    index if index < count => elements[index] = element(value),
                    index if index < accessor.count() => {}
                    _ => return Err(outside()),
                }
            }
        }
        Ok(elements)
    }

    /// `count` slices of at least `size` bytes each, if the view holds them.
    fn rows(
        &self,
        view: &View<'_>,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Option<std::slice::Chunks<'_, u8>> {
        let stride = Some(view.stride().unwrap_or(size)).filter(|&stride| stride >= size)?;
        let length =
            count.checked_sub(1).map_or(Some(0), |gaps| gaps.checked_mul(stride)?.checked_add(size))?;
        let viewed = self.buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length())?;
        Some(viewed.get(offset..)?.get(..length)?.chunks(stride))
    }
}

/// The number at the start of `bytes`.
fn component(bytes: &[u8], ty: DataType, is_normalized: bool) -> f64 {
    let bits = bytes[..ty.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    let (number, largest): (f64, f64) = match ty {
        DataType::F32 => return f32::from_bits(bits).into(),
        DataType::I8 => ((bits as i8).into(), i8::MAX.into()),
        DataType::I16 => ((bits as i16).into(), i16::MAX.into()),
        DataType::U8 => (bits.into(), u8::MAX.into()),
        DataType::U16 => (bits.into(), u16::MAX.into()),
        DataType::U32 => (bits.into(), u32::MAX.into()),
    };
    if is_normalized { (number / largest).max(-1.0) } else { number }
}

/// Only embedded data and relative paths are followed, so nothing is ever fetched.
fn resolve(file: &Place, uri: &str, beside: Beside<'_>) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let decoded =
            data.split_once(";base64,").and_then(|(_, text)| STANDARD_PAD_INDIFFERENT.decode(text).ok());
        return decoded.ok_or_else(|| invalid(file, "an embedded buffer is not base64"));
    }
    let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if path.split('/').next().is_some_and(|first| first.is_empty() || first.contains(':')) {
        let cause = format!("the buffer `{}` is not a path relative to this file", shortened(uri));
        return Err(file.error(cause, "nothing is fetched: put the buffer beside the file, or export a .glb"));
    }
    beside(&path).map_err(|error| error.reached_from(file, "a buffer"))
}
