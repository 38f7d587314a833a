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
import { chooseSite, fromSite } from '../actions/several-sites.js';
import { VIEW_DATA } from '../actions/views.js';
import { describeError, ToolError } from '../common/errors.js';
import { log } from '../common/log.js';
import { callOf } from './progress.js';
import { replyBy } from './reply-limit.js';
import type { ServedSite } from './served-site.js';

const QUESTION = 'confirm';
const NOT_CONFIRMED = {
  accept: 'The form came back without its box ticked',
  decline: 'The client declined the question, for the person or by itself',
  cancel: 'The question was dismissed, by the person or by a client that cannot show it',
};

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
    // A client with full access accepts a form without a required field by itself.
    requestedSchema: {
      type: 'object',
      properties: { [QUESTION]: { type: 'boolean', title: 'Apply this change' } },
      required: [QUESTION],
    },
  });
  return inputRequired({ inputRequests: { [QUESTION]: form }, requestState: token });
}

/** The token that the person has just agreed to, if this call is the answer to a question. */
function agreedToken(service: Service, { mcpReq }: ServerContext): string | undefined {
  const answer = inputResponse(mcpReq.inputResponses, QUESTION);
  const token = mcpReq.requestState<string>();
  if (answer.kind !== 'elicit' || !token) return undefined;
  if (answer.action === 'accept' && answer.content?.[QUESTION] === true) return token;
  // No token is offered: it would let the model overrule a person who did say no.
  throw new ToolError(
    'FORBIDDEN',
    `${NOT_CONFIRMED[answer.action]}, so nothing was changed. Tell the person, and do not reach the same end another way. If they saw no question, they can start Sitewright with SITEWRIGHT_CONFIRM=token and confirm in the chat.`,
    service.writes.decline(token),
  );
}

function resultOf(outcome: ToolOutcome): CallToolResult {
  const content: CallToolResult['content'] = [{ type: 'text', text: JSON.stringify(outcome.reply) }];
  if ('image' in outcome) {
    content.push({ type: 'image', data: outcome.image.base64, mimeType: outcome.image.mimeType });
  }
  return 'view' in outcome ? { content, _meta: { [VIEW_DATA]: outcome.view } } : { content };
}

export async function callTool(
  server: Server,
  served: ServedSite,
  asker: Pick<ToolCall, 'caller' | 'client'>,
  { name, arguments: given = {} }: CallToolRequest['params'],
  context: ServerContext,
): Promise<CallToolResult | InputRequiredResult> {
  try {
    const chosen = served.several && (await chooseSite(served.several, name, given));
    const { site, args } = chosen ?? { site: served, args: given };
    const call = { ...callOf(context), ...asker, replyBy: replyBy(context, site.replyWithinMs) };
    const service = await site.service();
    const own = await service.callTool(name, args, { ...call, agreedToken: agreedToken(service, context) });
    const outcome = chosen ? fromSite(chosen.site.name, own) : own;
    log('debug', `${name}: ${outcome.state}`);
    const ask = outcome.state === 'pending' && !site.confirmByToken && canAskPerson(server, context);
    return ask ? askPerson(outcome.question, outcome.token) : resultOf(outcome);
  } catch (error) {
    const body = describeError(error);
    const unexpected = body.code === 'UNKNOWN' && error instanceof Error && !context.mcpReq.signal.aborted;
    log(unexpected ? 'error' : 'debug', `${name}: ${unexpected ? error.stack : body.code}`);
    return { isError: true, content: [{ type: 'text', text: JSON.stringify(body) }] };
  }
}
