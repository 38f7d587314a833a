import { declarersFor } from '../../actions/declare.js';
import type { KrateProject } from '../project/project.js';

export const { readAction, writeAction } = declarersFor<KrateProject>();
