//! The path of a kinematic body, as a function of time.

use super::placement::{TURN, turn};
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, POINT, Param, Type};
use ripplet::{Pose, Quat};

pub(super) static KEYFRAMES: Param = Param::new(
    "keyframes",
    Type::List(&Type::Table(&KEYFRAME)),
    "Poses that a kinematic body passes through. It waits at the first and stays at the last.",
);
pub(super) static INTERPOLATION: Param = Param::new(
    "interpolation",
    Type::Choice(&["linear", "smooth"]),
    "A steady speed between keyframes, as if left out, or easing to rest at each.",
);
pub(super) static LOOP: Param = Param::new(
    "loop",
    Type::Flag,
    "Whether time starts again from 0 at the last keyframe; false if left out.",
);

static TIME: Param = Param::new("time", Type::Number(0.0, 1e6), "Later than that of the keyframe before.")
    .unit("s")
    .required();
static POSITION: Param =
    Param::new("position", POINT, "Where its origin is; the body's `position` if left out.").unit("m");
static ROTATION: Param = Param::new(
    "rotation",
    Type::Table(&TURN),
    "How it is turned, reached the shorter way round; the body's `rotation` if left out.",
);
static KEYFRAME: Kind = Kind::new("keyframe", &[&TIME, &POSITION, &ROTATION]);

pub(crate) struct Track {
    /// At least one, in order of time.
    keys: Vec<(f64, Pose)>,
    is_smooth: bool,
    period: Option<f64>,
}

impl Track {
    /// `placed` is the body's own pose.
    pub(super) fn of(body: &Node, placed: Pose) -> Result<Option<Self>> {
        let Some(frames) = body.optional::<Vec<&Node>>(&KEYFRAMES) else {
            return match [&INTERPOLATION, &LOOP].into_iter().find(|param| body.has(param)) {
                Some(param) => {
                    Err(body.error(param, "the body has no `keyframes`", "add them, or remove this key"))
                }
                None => Ok(None),
            };
        };
        let mut keys: Vec<(f64, Pose)> = Vec::new();
        for frame in frames {
            let time = frame.get(&TIME)?;
            if let Some((before, _)) = keys.last().filter(|(before, _)| *before >= time) {
                let cause = format!("{time} s is not after {before} s");
                return Err(frame.error(&TIME, cause, "list the keyframes in order of time"));
            }
            let rotation = if frame.has(&ROTATION) { turn(frame, &ROTATION)? } else { placed.rotation };
            keys.push((
                time,
                Pose { position: frame.optional(&POSITION).unwrap_or(placed.position), rotation },
            ));
        }
        let (Some(&(_, first)), Some(&(end, last))) = (keys.first(), keys.last()) else {
            return Err(body.error(&KEYFRAMES, "the list is empty", "give it a keyframe, or remove it"));
        };
        let loops = body.optional(&LOOP) == Some(true);
        let left_to_turn = (last.rotation * first.rotation.inverse()).xyz.length();
        if loops && (first.position != last.position || left_to_turn > 1e-5) {
            let cause = "the last keyframe differs from the first, so the body would jump";
            return Err(body.error(&LOOP, cause, "end with a keyframe that has the pose of the first"));
        }
        let is_smooth = body.optional(&INTERPOLATION) == Some("smooth");
        Ok(Some(Self { keys, is_smooth, period: (loops && end > 0.0).then_some(end) }))
    }

    pub fn pose_at(&self, time: f64) -> Pose {
        let time = self.period.map_or(time, |period| time % period);
        let next = self.keys.partition_point(|&(at, _)| at <= time);
        let (start, from) = self.keys[next.saturating_sub(1)];
        let Some(&(end, to)) = self.keys.get(next).filter(|_| next > 0) else { return from };
        let share = ((time - start) / (end - start)) as f32;
        let share = if self.is_smooth { share * share * (3.0 - 2.0 * share) } else { share };
        Pose {
            position: from.position + (to.position - from.position) * share,
            rotation: part_of(to.rotation * from.rotation.inverse(), share) * from.rotation,
        }
    }
}

/// A share of a turn, the shorter way round.
fn part_of(turn: Quat, share: f32) -> Quat {
    let sine = turn.xyz.length();
    if sine < 1e-7 {
        return Quat::IDENTITY;
    }
    Quat::from_axis_angle(turn.xyz, (2.0 * libm::atan2f(sine, turn.w.abs())).copysign(turn.w) * share)
}
