import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: { chunkSizeWarningLimit: 1500 },
  server: { host: "127.0.0.1", proxy: { "/api": process.env.SERAC_URL ?? "http://127.0.0.1:7421" } },
});
