#![no_main]

ripplet_fuzz::mesh_target!(".obj");
