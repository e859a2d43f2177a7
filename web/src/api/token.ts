import { useSyncExternalStore } from "react";

const KEY = "serac-token";
const CHANGED = "storage";

export function currentToken() {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

export function keepToken(token: string, beyondThisTab: boolean) {
  (beyondThisTab ? localStorage : sessionStorage).setItem(KEY, token);
  dispatchEvent(new Event(CHANGED));
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
  dispatchEvent(new Event(CHANGED));
}

function subscribe(notify: () => void) {
  addEventListener(CHANGED, notify);
  return () => removeEventListener(CHANGED, notify);
}

export function useToken() {
  return useSyncExternalStore(subscribe, currentToken);
}
