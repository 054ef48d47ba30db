#![no_main]

ripplet_fuzz::mesh_target!(".gltf", ".glb");
