import createClient from "openapi-fetch";
import type { paths } from "./schema";
import { currentToken, forgetToken } from "./token";

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    if (!request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${currentToken()}`);
  },
  onResponse({ response }) {
    if (response.status === 401) forgetToken();
  },
  onError: () => new Error("The service cannot be reached."),
});

/** The body of a reply; throws the problem's detail if the request failed. */
export async function bodyOf<Body>(request: Promise<{ data?: Body; error?: { detail?: string }; response: Response }>) {
  const { data, error, response } = await request;
  if (!response.ok) throw new Error(error?.detail ?? `The service answered with status ${response.status}.`);
  return data as Body;
}

const LONGEST_SILENCE_MS = 15_000;

/** A frozen service keeps its connections open, so nothing else would fail. */
export function unlessSilent<Reply>(reply: Promise<Reply>) {
  return new Promise<Reply>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("The service does not answer.")), LONGEST_SILENCE_MS);
    void reply.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export function byId<Id>(id: Id) {
  return { params: { path: { id } } };
}
