//! Opens an adapter, catches its errors, and reads pictures back from it.

use crate::error::{RenderError, Result};
use wgpu::ErrorFilter;

pub(crate) const FEATURES: wgpu::Features = wgpu::Features::INDIRECT_FIRST_INSTANCE;

/// The fastest adapter. wgpu's variable `WGPU_BACKEND` narrows the choice.
pub(crate) fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    let mut description = wgpu::InstanceDescriptor::new_without_display_handle();
    // Direct3D needs this for the first instance of an indirect draw.
    description.flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let instance = wgpu::Instance::new(description.with_env());
    let adapter = pollster::block_on(instance.request_adapter(&options)).or(Err(RenderError::NoAdapter))?;
    let wanted = wgpu::DeviceDescriptor {
        required_features: adapter.features() & (FEATURES | wgpu::Features::POLYGON_MODE_LINE),
        required_limits: adapter.limits(),
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&wanted))
        .map_err(|error| RenderError::Adapter(format!("gave no device: {error}")))
}

/// Does some work, in which an error of the device would otherwise panic.
pub(crate) fn watched<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
        .map(|filter| device.push_error_scope(filter));
    let outcome = work();
    let errors: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors.first().map_or(outcome, |error| Err(RenderError::Adapter(format!("failed: {error}"))))
}

/// Its texels, row by row with no gaps.
pub(crate) fn read_back(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
) -> Result<Vec<u8>> {
    let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
    let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("read-back"),
        size: u64::from(stride) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);

    let (sender, receiver) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
    let lost = |error: &dyn std::fmt::Display| RenderError::Adapter(format!("was lost: {error}"));
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| lost(&error))?;
    receiver.recv().map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
    let mapped = buffer.get_mapped_range(..).map_err(|error| lost(&error))?;
    Ok(mapped.chunks(stride as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat())
}
