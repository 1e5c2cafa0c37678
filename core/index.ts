export { createService, type Service } from './service/service';
