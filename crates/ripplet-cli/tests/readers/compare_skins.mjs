// Holds the exported vertices of figures against three.js's own evaluation of the same files.
// Usage: node compare_skins.mjs PROGRAM WORK_FOLDER MODEL...
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [program, work, ...models] = process.argv.slice(2);
const library = (path) => import(pathToFileURL(resolve(work, "node_modules/three", path)));
const { AnimationMixer, Box3, Vector3 } = await library("build/three.module.js");
const { GLTFLoader } = await library("examples/jsm/loaders/GLTFLoader.js");
const RATE = 37;

function posedVertices(scene) {
  const vertices = [];
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    for (let index = 0; mesh.isMesh && index < mesh.geometry.attributes.position.count; index++) {
      vertices.push(mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return vertices;
}

function exportedVertices(frame) {
  const text = readFileSync(join(work, "skins/obj", `frame_${String(frame).padStart(5, "0")}.obj`), "utf8");
  const lines = text.split("\n").filter((line) => line.startsWith("v "));
  return lines.map((line) => new Vector3(...line.split(" ").slice(1).map(Number)));
}

for (const model of models) {
  const loader = new GLTFLoader().register(() => ({ name: "no_textures", loadTexture: async () => null }));
  const { scene, animations } = await loader.parseAsync(new Uint8Array(readFileSync(model)).buffer, "");
  const rest = posedVertices(scene);
  const size = Math.max(...new Box3().setFromPoints(rest).getSize(new Vector3()).toArray());
  for (const clip of animations) {
    const frames = Math.ceil(1.5 * clip.duration * RATE);
    const figure = `figure.a = { model.file = ${JSON.stringify(resolve(model))}, clip = "${clip.name}" }`;
    writeFileSync(join(work, "skins.toml"), `rate = ${RATE}\nduration = ${frames / RATE}\n${figure}`);
    execFileSync(program, ["run", join(work, "skins.toml"), "--out", join(work, "skins"), "--export", "obj", "--overwrite"]);
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(clip).play();
    let [error, motion] = [0, 0];
    for (let frame = 0; frame < frames; frame++) {
      mixer.setTime(frame / RATE);
      const ours = exportedVertices(frame);
      posedVertices(scene).forEach((vertex, index) => {
        error = Math.max(error, vertex.distanceTo(ours[index]) / size);
        motion = Math.max(motion, vertex.distanceTo(rest[index]) / size);
      });
    }
    mixer.stopAllAction();
    console.log(`${model}, ${clip.name}: off by ${error.toExponential(1)} of its size, and moves ${motion.toFixed(2)}`);
    if (!(error < 1e-4 && motion > 0.05)) process.exitCode = 1;
  }
}
