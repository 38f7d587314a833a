import type { Tool } from '../../actions/declare.js';
import type { KrateProject } from '../project.js';

export const auditTools: Tool<KrateProject>[] = [];
