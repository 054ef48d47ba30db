//! Why there is no picture.

/// What stopped a renderer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// There is nothing to draw with.
    #[error(
        "no graphics adapter was found\n  help: install a Vulkan, Metal or Direct3D 12 driver; on Debian, `mesa-vulkan-drivers` and \
         `libvulkan1` have one that needs no GPU. `ripplet run` makes its preview without any"
    )]
    NoAdapter,
    /// A picture file or a setting is at fault.
    #[error("{0}")]
    Input(String),
    /// The adapter lacks something, ran out of memory or was lost.
    #[error("the graphics adapter {0}")]
    Adapter(String),
}

pub(crate) type Result<T> = std::result::Result<T, RenderError>;
