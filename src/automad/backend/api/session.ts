import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { Upload } from '../../../common/http-body.js';
import type { HttpReply, HttpResponse } from '../../../common/http.js';
import type { LiveSource } from '../../model/settings.js';
import { checkEnvelope, type Envelope, isSignedOut, notAutomad, parseEnvelope } from './envelope.js';
import { HttpClient, type HttpRequest } from './http-client.js';
import { RejectedLogin } from './rejected-login.js';
import { RequestGate } from './request-gate.js';
import { type SignedIn, SignIn } from './sign-in.js';

type Body = Record<string, unknown>;

/** These change nothing that visitors get. */
const DRAFT_ROUTES = ['page/data', 'page/add'];
/** Lets the first of two requests that travel together arrive first. */
export const HEAD_START_MS = 2;

/** A `passer-by` is a visitor whose request may travel beside the saving of a draft. Other writes wait for it. */
export type Viewer = 'editor' | 'visitor' | 'passer-by';

function encode(body: Body | Upload, { csrf, jsonBodies }: SignedIn): HttpRequest['body'] {
  if (body instanceof Upload) return body.bodyWith({ __csrf__: csrf });
  if (jsonBodies) return { type: 'application/json', pieces: [JSON.stringify({ ...body, __csrf__: csrf })] };
  return new URLSearchParams({ __csrf__: csrf, __json__: JSON.stringify(body) });
}

/** The one login to a running site. Replies that report a failure are thrown. */
export class ApiSession {
  writesDone = 0;
  private readonly http: HttpClient;
  private readonly signIn: SignIn;
  private readonly gate = new RequestGate();
  private passerBy?: Promise<unknown>;
  /** The latest read, until it is answered or a write queues behind it. */
  private underWay?: Promise<boolean>;
  private lastWriteLeft?: Promise<void>;
  private current?: Promise<SignedIn>;

  constructor(source: LiveSource, stateFolder: string) {
    this.http = new HttpClient(source);
    this.signIn = new SignIn(source, this.http, new RejectedLogin(source, stateFolder));
  }

  /** Signs in on first use. Calls that arrive together share that one login. */
  signedIn(): Promise<SignedIn> {
    this.current ??= this.signIn.run().catch((error: unknown) => {
      this.current = undefined;
      throw error;
    });
    return this.current;
  }

  /** A read `besideWrite` does not wait for the write on its way: PHP runs the requests of one login in turn. */
  read(route: string, body: Body = {}, besideWrite: boolean = false): Promise<Envelope> {
    const send = (): Promise<Envelope> => this.post(route, body, false);
    if (besideWrite) return send();
    const reply = this.gate.pass(false, send);
    const answered: Promise<boolean> = Promise.allSettled([reply]).then(([{ status }]) => {
      if (this.underWay === answered) this.underWay = undefined;
      return status === 'fulfilled';
    });
    this.underWay = answered;
    return reply;
  }

  /** Signs in again if the login has ended. Any protected route tells, so a read that is under way will do. */
  async checkLogin(): Promise<void> {
    await nextTurn();
    if (!(await this.underWay)) await this.read('shared/get-publication-state');
  }

  /** Throws `UncertainError` when the write may have happened without a reply to say so. */
  async write(route: string, body: Body | Upload = {}): Promise<Envelope> {
    let leave: () => void;
    this.lastWriteLeft = new Promise((resolve) => (leave = resolve));
    if (!DRAFT_ROUTES.includes(route)) await this.passerBy;
    this.underWay = undefined;
    return this.gate.pass(true, () => (leave(), this.post(route, body, true)));
  }

  /**
   * Sends a read `besideWrite` right behind the write that has just been asked for, which saves a round trip. It may
   * fail or overtake the write, so it counts only if it shows what the write alone can have done.
   */
  async followedBy<W, R>(write: Promise<W>, read: () => Promise<R>): Promise<[W, R | undefined]> {
    const early = Promise.resolve(this.lastWriteLeft)
      .then(() => sleep(HEAD_START_MS))
      .then(read)
      .catch(() => undefined);
    // Nothing stays under way after a write that fails.
    await Promise.allSettled([write, early]);
    return [await write, await early];
  }

  /** A `public/` route. With an expired login it silently answers as it would to a visitor. */
  async query(route: string, parameters: Record<string, string>, viewer: Viewer): Promise<Envelope> {
    const path = `/_api/${route}?${new URLSearchParams(parameters).toString()}`;
    const reply = await (viewer === 'passer-by' ? this.passBy(path) : this.get(path, viewer === 'visitor'));
    const envelope = parseEnvelope(reply);
    if (!envelope) throw notAutomad(route, reply, false);
    checkEnvelope(route, envelope, false);
    return envelope;
  }

  /** Any path of the site, as the editor or as a visitor. */
  async get(path: string, anonymous: boolean): Promise<HttpReply> {
    const { base } = await this.signedIn();
    const isPage = !path.startsWith('/_api/');
    return this.gate.pass(false, () => this.http.send({ url: base + path, anonymous, isPage }));
  }

  /** A visitor's request, which follows redirects as long as they stay on its origin. */
  visit(url: URL, method: 'GET' | 'HEAD', call: Call): Promise<HttpResponse> {
    return this.http.visit(url, method, call.signal);
  }

  /** Hands over a file's exact bytes. False when the site does not serve it, or it is too large. */
  download(url: URL, largestBytes: number, receive: (piece: Buffer) => void): Promise<boolean> {
    return this.http.download(url, largestBytes, receive);
  }

  private passBy(path: string): Promise<HttpReply> {
    const reply = Promise.all([this.signedIn(), sleep(HEAD_START_MS)]).then(([{ base }]) =>
      this.http.send({ url: base + path, anonymous: true }),
    );
    this.passerBy = Promise.allSettled([this.passerBy, reply]).then(() => {});
    return reply;
  }

  private async post(route: string, body: Body | Upload, writes: boolean): Promise<Envelope> {
    for (const lastTry of [false, true]) {
      const login = this.signedIn();
      const session = await login;
      const reply = await this.http.send({
        url: `${session.base}/_api/${route}`,
        body: encode(body, session),
        writes,
      });
      const envelope = parseEnvelope(reply);
      if (!envelope) throw notAutomad(route, reply, writes);
      if (!isSignedOut(envelope)) {
        checkEnvelope(route, envelope, writes);
        if (writes) this.writesDone += 1;
        return envelope;
      }
      // Nothing ran, so the request is safe to repeat after a new login.
      if (!lastTry && this.current === login) this.current = undefined;
    }
    // PHP drops a body that is too large, token included, which looks like a lost session.
    throw new ToolError(
      'VALIDATION',
      `Automad refused ${route} right after a new login. The request is probably larger than PHP's post_max_size.`,
    );
  }
}
