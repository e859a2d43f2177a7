import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "blue",
  primaryShade: 8,
  defaultRadius: "md",
  respectReducedMotion: true,
  headings: { fontWeight: "650", sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1rem" } } },
  components: {
    Anchor: { defaultProps: { inherit: true } },
    Card: { defaultProps: { withBorder: true } },
    Modal: { defaultProps: { size: "lg", closeButtonProps: { "aria-label": "Close" } } },
    Select: { defaultProps: { allowDeselect: false, nothingFoundMessage: "Nothing to choose" } },
    MultiSelect: { defaultProps: { searchable: true, nothingFoundMessage: "Nothing to choose" } },
  },
});

/** Several of the library's text colours fall short of WCAG AA. */
export const readableColors: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--page": "#f6f8fa",
    "--mantine-color-dimmed": "#59636e",
    "--mantine-color-placeholder": "#6e7781",
    "--mantine-color-anchor": "#1864ab",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-light-color": "#a51d1d",
    "--mantine-color-green-light-color": "#17602a",
    "--mantine-color-yellow-light-color": "#7a4a00",
    "--mantine-color-blue-light-color": "#14528c",
  },
  dark: {
    "--page": "#1a1b1e",
    "--mantine-color-dimmed": "#a9afb8",
    "--mantine-color-placeholder": "#969da6",
    "--mantine-color-text": "#e4e6ea",
    "--mantine-color-anchor": "#74c0fc",
    "--mantine-color-error": "#ff8787",
    "--mantine-color-red-filled": "#c92a2a",
  },
});
