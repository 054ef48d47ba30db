// Prints what the Khronos validator finds in a glTF file, as JSON.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const { validateBytes } = createRequire(import.meta.url)("gltf-validator");
const path = process.argv[2];
const beside = async (uri) => new Uint8Array(await readFile(join(dirname(path), uri)));
const report = await validateBytes(new Uint8Array(await readFile(path)), { externalResourceFunction: beside });
console.log(JSON.stringify(report));
