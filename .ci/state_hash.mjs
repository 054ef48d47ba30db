// Prints what the `state_hash` example, built for WebAssembly, computes.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
console.log(BigInt.asUintN(64, instance.exports.state_hash()).toString(16).padStart(16, "0"));
