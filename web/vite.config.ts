import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { embed } from "./embed.ts";

export default defineConfig({
  plugins: [react(), embed()],
  build: {
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    license: { fileName: "assets/licenses.txt" },
    reportCompressedSize: false,
  },
  server: { proxy: { "/api": { target: process.env.LAZARET_URL ?? "http://127.0.0.1:9380", changeOrigin: false } } },
});
