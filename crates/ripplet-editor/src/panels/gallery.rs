//! The built-in scenes, each with a picture. `gallery` in this crate is a link to the manual's folder.

use crate::widgets::named;
use eframe::egui::{
    self, Button, ColorImage, Context, Id, Modal, RichText, ScrollArea, TextureHandle, Ui, vec2,
};
use ripplet_scene::BuiltIn;

static PICTURES: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/gallery");
const CARD: egui::Vec2 = vec2(208.0, 117.0);

#[derive(Default)]
pub(crate) struct Gallery {
    pub is_open: bool,
    /// One more is decoded in each frame.
    pictures: Vec<Option<TextureHandle>>,
}

fn picture(context: &Context, name: &str) -> Option<TextureHandle> {
    let image = image::load_from_memory(PICTURES.get_file(format!("{name}.jpg"))?.contents()).ok()?;
    let image = image.thumbnail(2 * CARD.x as u32, 2 * CARD.y as u32).into_rgb8();
    Some(context.load_texture(
        name,
        ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image),
        Default::default(),
    ))
}

impl Gallery {
    /// Returns one that is chosen.
    pub fn show(&mut self, context: &Context) -> Option<BuiltIn> {
        if !self.is_open {
            return None;
        }
        if let Some(next) = BuiltIn::ALL.get(self.pictures.len()) {
            self.pictures.push(picture(context, next.name()));
            context.request_repaint();
        }
        let (room, mut chosen) = (context.content_rect().size() * 0.86, None);
        let columns = ((room.x / (CARD.x + 16.0)) as usize).max(1);
        let modal = Modal::new(Id::new("gallery")).show(context, |ui| {
            ui.horizontal(|ui| {
                ui.heading("Built-in scenes");
                self.is_open &= !ui.button("Close").clicked();
            });
            ScrollArea::vertical().min_scrolled_height(room.y - 40.0).max_height(room.y - 40.0).show(
                ui,
                |ui| {
                    for (row, scenes) in BuiltIn::ALL.chunks(columns).enumerate() {
                        ui.horizontal_top(|ui| {
                            for (index, &scene) in (row * columns..).zip(scenes) {
                                if ui
                                    .vertical(|ui| {
                                        card(ui, scene, self.pictures.get(index).and_then(Option::as_ref))
                                    })
                                    .inner
                                {
                                    chosen = Some(scene);
                                }
                            }
                        });
                        ui.add_space(6.0);
                    }
                },
            );
        });
        self.is_open &= !modal.should_close() && chosen.is_none();
        chosen
    }
}

fn card(ui: &mut Ui, scene: BuiltIn, picture: Option<&TextureHandle>) -> bool {
    ui.set_width(CARD.x + 6.0);
    let button = picture.map_or(Button::new(""), |own| Button::image(egui::Image::new((own.id(), CARD))));
    let is_clicked =
        named(ui.add(button.frame(false).min_size(CARD)), &format!("Open {}", scene.name())).clicked();
    ui.strong(scene.name());
    ui.add(egui::Label::new(RichText::new(scene.summary()).small()).wrap());
    is_clicked
}

#[test]
fn every_scene_has_a_picture() {
    assert!(BuiltIn::ALL.iter().all(|scene| PICTURES.contains(format!("{}.jpg", scene.name()))));
}
