import { type Service, SiteService, type ToolCall, type ToolOutcome } from '../actions/service.js';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { KrateProject } from './project/project.js';
import type { KrateSettings } from './project/settings.js';
import { krateToolkit } from './toolkit.js';

/** The system's own errors name absolute paths, which no reply may hold. */
class KrateService extends SiteService<KrateProject> {
  constructor(private readonly project: KrateProject) {
    super(krateToolkit, project);
  }

  override callTool(name: string, given: Record<string, unknown>, call: ToolCall): Promise<ToolOutcome> {
    return super.callTool(name, given, call).catch(this.rethrow);
  }

  override readResource(uri: string, variables: Record<string, string>, call: Call): Promise<string> {
    return super.readResource(uri, variables, call).catch(this.rethrow);
  }

  private readonly rethrow = (error: unknown): never => {
    // An error that the journal kept comes back as a ToolError.
    if (error instanceof ToolError || (error instanceof Error && 'syscall' in error))
      error.message = this.project.withoutRoot(error.message);
    throw error;
  };
}

export function openKrate(settings: KrateSettings): Service {
  return new KrateService(new KrateProject(settings));
}
