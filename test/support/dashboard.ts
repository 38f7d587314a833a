import { PASSWORD, USER } from './account.js';

/** Signs in as the dashboard does, to ask Automad or the stand-in with no Sitewright in between. */
export async function openDashboard(url: string, beta: number) {
  const cookies = new Map<string, string>();
  let token = '';
  async function request(path: string, init: RequestInit = {}, headers = {}) {
    const cookie = [...cookies.values()].join('; ');
    const response = await fetch(url + path, { ...init, headers: { cookie, ...headers } });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0]!, line.split(';')[0]!);
    return response;
  }
  async function readToken(page: string) {
    token = /name="csrf" content="(\w+)"/.exec(await (await request(`/dashboard/${page}`)).text())![1]!;
  }
  async function post(route: string, data: object = {}): Promise<any> {
    const body =
      beta >= 58
        ? JSON.stringify({ __csrf__: token, ...data })
        : new URLSearchParams({ __csrf__: token, __json__: JSON.stringify(data) });
    const headers = beta >= 58 ? { 'content-type': 'application/json' } : {};
    return (await request(`/_api/${route}`, { method: 'POST', body }, headers)).json();
  }
  await readToken('login');
  await post('session/login', { 'name-or-email': USER, password: PASSWORD });
  await readToken('home');
  return {
    post,
    async pagelist(fields: string) {
      const response = await request(
        `/_api/public/pagelist?${new URLSearchParams({ fields, excludeHidden: '0' }).toString()}`,
      );
      return ((await response.json()) as any).data;
    },
  };
}
