import { type Service, SiteService, type ToolCall, type ToolOutcome } from '../actions/service.js';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { KrateProject } from './project/project.js';
import type { KrateSettings } from './project/settings.js';
import { krateToolkit } from './toolkit.js';

/** No reply may hold an absolute path, as the system's own errors do, or a value that the policy redacts. */
class KrateService extends SiteService<KrateProject> {
  constructor(private readonly project: KrateProject) {
    super(krateToolkit, project);
  }

  override async callTool(
    name: string,
    given: Record<string, unknown>,
    call: ToolCall,
  ): Promise<ToolOutcome> {
    const outcome = await super.callTool(name, given, call).catch(this.rethrow);
    return Object.assign(outcome, { reply: this.project.masking().value(outcome.reply) });
  }

  override async readResource(uri: string, variables: Record<string, string>, call: Call): Promise<string> {
    const text = await super.readResource(uri, variables, call).catch(this.rethrow);
    const masking = this.project.masking();
    // Masking the JSON itself could break it.
    return masking.text(text) === text || uri.startsWith('krate://docs')
      ? text
      : JSON.stringify(masking.value(JSON.parse(text)));
  }

  private readonly rethrow = (error: unknown): never => {
    // An error that the journal kept comes back as a ToolError.
    if (error instanceof ToolError || (error instanceof Error && 'syscall' in error))
      error.message = this.project.withoutRoot(error.message);
    const masking = this.project.masking();
    if (error instanceof ToolError) Object.assign(error, { details: masking.value(error.details) });
    if (error instanceof Error && masking.text(error.message) !== error.message)
      error.message = masking.text(error.message);
    throw error;
  };
}

export function openKrate(settings: KrateSettings): Service {
  return new KrateService(new KrateProject(settings));
}
