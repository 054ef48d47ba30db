//! Plays a scene in a window, a step to a picture.

use ripplet_render::{Framing, Renderer, Shot, wgpu};
use ripplet_scene::{Camera, Machine, Scene, Simulation};
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Player {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    simulation: Simulation,
    camera: Camera,
    framing: Framing,
}

impl Player {
    fn new(scene: &Scene, events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title(scene.name()))?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::INDIRECT_FIRST_INSTANCE,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot draw to a window")?;

        let (simulation, appearance) = (scene.compile(Machine::default())?, scene.appearance(None)?);
        let (first, camera) = (simulation.frame()?, appearance.camera);
        let (renderer, framing) =
            (Renderer::on_device(&device, &queue, appearance, &first)?, Framing::new(&first));
        Ok(Self { window, surface, configuration, device, queue, renderer, simulation, camera, framing })
    }

    fn show_next(&mut self) -> Result<()> {
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1));
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.device, &self.configuration);
        }
        self.window.request_redraw();
        let (wgpu::CurrentSurfaceTexture::Success(target) | wgpu::CurrentSurfaceTexture::Suboptimal(target)) =
            self.surface.get_current_texture()
        else {
            // It is set up again for the next picture.
            self.configuration.width = 0;
            return Ok(());
        };
        self.simulation.step()?;
        let frame = self.simulation.detailed_frame()?;
        let mut shot = Shot::fitting(&self.camera.aimed(&frame), self.framing.follow(&frame), size);
        shot.samples = 1;
        self.renderer.draw_into(&frame, &shot, &target.texture)?;
        self.queue.present(target);
        Ok(())
    }
}

struct Application {
    scene: Scene,
    player: Result<Option<Player>>,
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.player = Player::new(&self.scene, events).map(Some).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.player) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Ok(Some(player))) => {
                if let Err(error) = player.show_next() {
                    self.player = Err(error);
                    events.exit();
                }
            }
            _ => {}
        }
    }
}

fn play() -> Result<()> {
    let mut application = Application {
        scene: Scene::open(std::env::args().nth(1).unwrap_or("heap".into()))?,
        player: Ok(None),
    };
    EventLoop::new()?.run_app(&mut application)?;
    application.player.map(drop)
}

fn main() -> std::process::ExitCode {
    play().inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
