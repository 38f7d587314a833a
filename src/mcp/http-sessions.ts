import { randomUUID } from 'node:crypto';
import {
  type CancelledNotification,
  isJSONRPCNotification,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import { errorResponse } from './http-access.js';
import type { ServedSite } from './served-site.js';
import { createServer } from './server.js';

const MOST_SESSIONS = 50;
const LONGEST_IDLE_MS = 12 * 60 * 60 * 1000;

/**
 * One person's sessions, for clients of the protocol versions up to 2025-11-25. Without a session, those
 * could not cancel a call or be asked a question.
 */
export class Sessions {
  /** The least recently used comes first. */
  private readonly open = new Map<string, { transport: Transport; lastUsed: number }>();

  constructor(
    private readonly site: ServedSite,
    private readonly caller: string,
  ) {}

  async handle(request: Request, parsedBody: unknown): Promise<Response> {
    await this.dropStale();
    const id = request.headers.get('mcp-session-id');
    const transport = id ? this.resume(id) : await this.start();
    if (!transport) return errorResponse(404, 'This session has ended. Initialize a new one.');
    const response = await transport.handleRequest(request, { parsedBody });
    // A cancelled call gets no reply, so nothing else would end its stream.
    if (isJSONRPCNotification(parsedBody) && parsedBody.method === 'notifications/cancelled') {
      const requestId = (parsedBody as Partial<CancelledNotification>).params?.requestId;
      if (requestId !== undefined) transport.closeSSEStream(requestId);
    }
    return response;
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.values()].map(({ transport }) => transport.close()));
  }

  /** The transport refuses all but `initialize`, and only that makes the session last. */
  private async start(): Promise<Transport> {
    const id = randomUUID();
    const transport = new Transport({
      sessionIdGenerator: () => id,
      onsessioninitialized: () => void this.open.set(id, { transport, lastUsed: Date.now() }),
    });
    const server = createServer(this.site, this.caller, id);
    server.onclose = () => this.open.delete(id);
    await server.connect(transport);
    return transport;
  }

  private resume(id: string): Transport | undefined {
    const transport = this.open.get(id)?.transport;
    this.open.delete(id);
    if (transport) this.open.set(id, { transport, lastUsed: Date.now() });
    return transport;
  }

  private async dropStale(): Promise<void> {
    for (const { transport, lastUsed } of this.open.values()) {
      if (this.open.size <= MOST_SESSIONS && Date.now() - lastUsed < LONGEST_IDLE_MS) return;
      await transport.close();
    }
  }
}
