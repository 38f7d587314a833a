import {
  type CallToolRequest,
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Service, ToolCall, ToolOutcome } from '../actions/service.js';
import { describeError, ToolError } from '../common/errors.js';
import { log } from '../common/log.js';
import { callOf } from './progress.js';

const QUESTION = 'confirm';

function canAskPerson(server: Server, { mcpReq }: ServerContext): boolean {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  const elicitation = (envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities())
    ?.elicitation;
  // An empty capability means forms; a client that names only URLs cannot show one.
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** The token travels in the request's state, where the model never sees it. */
function askPerson(question: string, token: string): InputRequiredResult {
  const form = inputRequired.elicit({
    message: question,
    requestedSchema: { type: 'object', properties: {} },
  });
  return inputRequired({ inputRequests: { [QUESTION]: form }, requestState: token });
}

/** The token that the person has just agreed to, if this call is the answer to a question. */
function agreedToken(service: Service, { mcpReq }: ServerContext): string | undefined {
  const answer = inputResponse(mcpReq.inputResponses, QUESTION);
  const token = mcpReq.requestState<string>();
  if (answer.kind !== 'elicit' || !token) return undefined;
  if (answer.action === 'accept') return token;
  service.writes.decline(token);
  throw new ToolError('FORBIDDEN', 'The person did not agree, so nothing was changed.');
}

function resultOf(outcome: ToolOutcome): CallToolResult {
  const content: CallToolResult['content'] = [{ type: 'text', text: JSON.stringify(outcome.reply) }];
  if ('image' in outcome) {
    content.push({ type: 'image', data: outcome.image.base64, mimeType: outcome.image.mimeType });
  }
  return { content };
}

export async function callTool(
  server: Server,
  service: Service,
  asker: Pick<ToolCall, 'caller' | 'client' | 'replyBy'>,
  { name, arguments: args = {} }: CallToolRequest['params'],
  context: ServerContext,
): Promise<CallToolResult | InputRequiredResult> {
  try {
    const call = { ...callOf(context), ...asker, agreedToken: agreedToken(service, context) };
    const outcome = await service.callTool(name, args, call);
    log('debug', `${name}: ${outcome.state}`);
    const ask = outcome.state === 'pending' && canAskPerson(server, context);
    return ask ? askPerson(outcome.question, outcome.token) : resultOf(outcome);
  } catch (error) {
    const body = describeError(error);
    const unexpected = body.code === 'UNKNOWN' && error instanceof Error && !context.mcpReq.signal.aborted;
    log(unexpected ? 'error' : 'debug', `${name}: ${unexpected ? error.stack : body.code}`);
    return { isError: true, content: [{ type: 'text', text: JSON.stringify(body) }] };
  }
}
