import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses, so that `dist` can be served from any folder.
  base: "./",
  build: { chunkSizeWarningLimit: 600 },
  worker: { format: "es" },
});
